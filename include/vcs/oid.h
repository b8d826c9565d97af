#ifndef VCS_OID_H
#define VCS_OID_H

#include <stdint.h>

#define VCS_OID_MAX_SIZE 32

/** An object's id. Bytes past the hash's digest size are zero, so memcmp() compares ids. */
struct vcs_oid {
	uint8_t bytes[VCS_OID_MAX_SIZE];
};

/** The numbers are those of git's pack format. */
enum vcs_object_type {
	VCS_OBJECT_NONE = 0,
	VCS_OBJECT_COMMIT = 1,
	VCS_OBJECT_TREE = 2,
	VCS_OBJECT_BLOB = 3,
	VCS_OBJECT_TAG = 4
};

#endif
