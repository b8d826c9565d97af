#ifndef VCS_VERSION_H
#define VCS_VERSION_H

#include "vcs/export.h"

VCS_BEGIN_DECLS

/** The version of the library that is running, as "MAJOR.MINOR.PATCH". */
VCS_API const char *vcs_version(void);

VCS_END_DECLS

#endif
