// Template keys. They list the instantiations for the vendor's build to make; here the entry's
// name picks one, as in "add<float, 1>".
#pragma once

#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)
