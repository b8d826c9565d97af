#ifndef OBJECTS_SIGNATURE_PROGRAMS_H
#define OBJECTS_SIGNATURE_PROGRAMS_H

/* Has gpg, gpgsm or ssh-keygen check one detached signature, and judges the answer as git does. */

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

/* What git's gpg.* keys say about checking signatures. */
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

enum signature_result {
	SIGNATURE_ERROR, /* the check could not be made or finished */
	SIGNATURE_GOOD,
	SIGNATURE_BAD,
	SIGNATURE_UNKNOWN_KEY,
	SIGNATURE_UNTRUSTED, /* below gpg.minTrustLevel */
	SIGNATURE_EXPIRED,
	SIGNATURE_EXPIRED_KEY,
	SIGNATURE_REVOKED_KEY,
	SIGNATURE_NO_TABLE, /* for the hash that it covers */
};

/* Zero-initialise. */
struct signature_answer {
	enum signature_result result;
	enum key_trust trust;
	struct buffer signer; /* empty if the program named none */
	struct buffer key;    /* a fingerprint, or failing that a key id; likewise */
	struct buffer report; /* what the program wrote for people */
	struct buffer status; /* and for programs; with ssh-keygen the two are the same */
};

struct signed_text {
	struct span payload;
	struct span signature;
	uint64_t time; /* when the payload says it was made, or 0 */
};

/* A signature that is not good is an answer, not a failure. */
MUST_CHECK int signature_check(struct signature_answer *out,
			       const struct signature_settings *settings,
			       const struct signed_text *text, struct vcs_error *err);
void signature_answer_release(struct signature_answer *answer);

#endif
