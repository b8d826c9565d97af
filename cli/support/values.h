#ifndef CLI_SUPPORT_VALUES_H
#define CLI_SUPPORT_VALUES_H

/* Parsers for what people type. Each fails with a usage error that says what it accepts. */

#include "cli/support/message.h"
#include "vcs/oid.h"

MUST_CHECK int parse_algorithm(const struct vcs_hash **out, const char *text,
			       struct vcs_error *err);
MUST_CHECK int parse_object_format(const struct vcs_hash **out, const char *text,
				   struct vcs_error *err);
MUST_CHECK int parse_object_type(enum vcs_object_type *out, const char *text,
				 struct vcs_error *err);

MUST_CHECK int parse_number(uint64_t *out, const char *text, struct vcs_error *err);
/* 0 stands for every CPU. */
MUST_CHECK int parse_threads(unsigned *out, const char *text, struct vcs_error *err);
/* Bytes, as in "4096", "8k", "256M" or "1GiB". As in git, units are powers of 1024. */
MUST_CHECK int parse_size(uint64_t *out, const char *text, struct vcs_error *err);
/* An index into @choices, which end with NULL. */
MUST_CHECK int parse_choice(int *out, const char *text, const char *const *choices,
			    struct vcs_error *err);

#endif
