"""Who must agree to a change (`ascops gate`) and which tests it needs (`ascops affected`)."""
