#include "vcs/version.h"

const char *vcs_version(void)
{
	return VCS_VERSION;
}
