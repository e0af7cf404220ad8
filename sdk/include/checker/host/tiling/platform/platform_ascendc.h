// Lets host code include this file. The checker drops the bodies that use the namespace.
#pragma once

namespace platform_ascendc {}
