# It downloads weights, so it runs only when named, as `tox -e models` does.
collect_ignore = ["models"]
