#ifndef OBJECTS_SIGNATURE_PROGRAMS_H
#define OBJECTS_SIGNATURE_PROGRAMS_H

/* Has gpg, gpgsm or ssh-keygen check one detached signature, and judges the answer as git does. */

#include "objects/signature/settings.h"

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
