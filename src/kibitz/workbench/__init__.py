"""`kibitz open`: a server whose pages are clients of the analyses. Rules run only in its child processes."""
