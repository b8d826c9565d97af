executable('make-history', 'make_history.c', dependencies: core_dep)
