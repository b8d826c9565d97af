#include "vcs/version.h"

#include "version_number.h"

const char *vcs_version(void)
{
	return VCS_VERSION;
}
