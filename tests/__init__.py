# A regular package, because fast-diff-match-patch installs a `tests` that would hide a namespace one.
