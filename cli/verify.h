#ifndef CLI_VERIFY_H
#define CLI_VERIFY_H

/* All that verify-commit and verify-tag share. */

#include "cli/support/command.h"
#include "vcs/oid.h"

extern const struct option verify_options[];

int verify_run(enum vcs_object_type type, const struct arguments *args, struct vcs_error *err);

#endif
