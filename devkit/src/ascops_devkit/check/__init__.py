"""`ascops check`: draws cases for an operator project, and runs them under the checker."""
