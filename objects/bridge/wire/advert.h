#ifndef OBJECTS_BRIDGE_WIRE_ADVERT_H
#define OBJECTS_BRIDGE_WIRE_ADVERT_H

/* What a server says first: its capabilities and, before version 2, its refs. */

#include "objects/bridge/wire/packet.h"
#include "objects/repo/refs/refs.h"
#include "version_number.h"

#define AGENT "agent=vcs/" VCS_VERSION

/* Zero-initialise. */
struct advert {
	unsigned version;
	const struct vcs_hash *hash;
	struct string_list capabilities; /* "NAME" or "NAME=VALUE" */
	/* In the server's order, with valid names. Here a symbolic ref has an id as well. */
	struct ref_list refs;
	struct oid_list haves;	 /* ".have": the tips of its alternates */
	struct oid_list shallow; /* its boundary */
	bool is_verbatim;	 /* advert_put() adds nothing to the capabilities */
};

MUST_CHECK int advert_read(struct advert *out, struct wire *wire, struct vcs_error *err);
/* Adds "object-format" and each "symref" itself, so @capabilities should hold neither. */
void advert_put(struct wire *wire, const struct advert *advert);
void advert_release(struct advert *advert);

/* The value of a capability, "" if it has none, or NULL if it is not listed. */
const char *capability_value(const struct string_list *capabilities, const char *name);
/* Appends each of the @words, which spaces separate. */
MUST_CHECK int capabilities_add(struct string_list *capabilities, struct span words,
				struct vcs_error *err);
/* The hash that "object-format" names, or else SHA-1. */
MUST_CHECK int capabilities_hash(const struct vcs_hash **out,
				 const struct string_list *capabilities, const struct wire *wire,
				 struct vcs_error *err);

/* "HEAD", or a valid name under "refs/". */
bool wire_refname_is_valid(struct span name);

#endif
