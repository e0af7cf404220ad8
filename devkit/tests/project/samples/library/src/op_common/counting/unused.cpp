#error "no project needs this"
