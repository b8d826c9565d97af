#ifndef OBJECTS_SIGNATURE_SETTINGS_H
#define OBJECTS_SIGNATURE_SETTINGS_H

/* What git's gpg.* keys say about checking signatures. */

#include "objects/repo/repo.h"

enum signature_format {
	SIGNATURE_OPENPGP,
	SIGNATURE_X509,
	SIGNATURE_SSH,
	SIGNATURE_FORMAT_COUNT,
};

/* Lowest first. */
enum key_trust {
	KEY_TRUST_UNDEFINED,
	KEY_TRUST_NEVER,
	KEY_TRUST_MARGINAL,
	KEY_TRUST_FULLY,
	KEY_TRUST_ULTIMATE,
};

struct signature_settings {
	struct path programs[SIGNATURE_FORMAT_COUNT];
	struct path allowed_signers; /* empty if not set */
	struct path revocations;     /* likewise */
	enum key_trust min_trust;
	const char *dir;	 /* that relative paths start from; NULL for the current one */
	const char *ignored_key; /* one that an untrusted repository set, or NULL */
};

/* @repo must outlive @out. */
MUST_CHECK int signature_settings_load(struct signature_settings *out, const struct vcs_repo *repo,
				       struct vcs_error *err);

/* In any letter case. */
bool key_trust_parse(enum key_trust *out, struct span name);
const char *key_trust_name(enum key_trust trust);

#endif
