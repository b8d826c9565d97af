forced_verdict = files('forced_verdict.c')
