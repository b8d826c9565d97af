#ifndef VCS_VCS_H
#define VCS_VCS_H

/*
 * All of libvcs. These rules hold for every call:
 *
 * - Outputs come first. A call that can fail returns VCS_OK or a negative enum vcs_status, and
 *   describes the failure in its last argument, which may be NULL.
 * - Arguments are borrowed for the length of the call, and none is NULL unless its comment says so.
 * - A failed call leaves nothing to free, and each _free() accepts NULL.
 * - A struct that begins with @size can grow: set that to its sizeof and zero what you don't use.
 * - A callback stops its caller, with VCS_ECANCELLED, by returning anything but 0.
 * - The library needs no set-up, and never prints or exits.
 */

#include "vcs/convert.h"
#include "vcs/error.h"
#include "vcs/hash.h"
#include "vcs/map.h"
#include "vcs/object.h"
#include "vcs/oid.h"
#include "vcs/ref.h"
#include "vcs/repository.h"
#include "vcs/version.h"

#endif
