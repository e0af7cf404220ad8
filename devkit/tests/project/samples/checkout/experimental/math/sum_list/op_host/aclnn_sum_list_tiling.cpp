#error "this is not host code"
