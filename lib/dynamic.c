#include "lib/dynamic.h"

#include <dlfcn.h>
#include <string.h>

#include "lib/system/system.h"

int dynamic_open(void **library, const char *soname, struct vcs_error *err)
{
	*library = system_open_library(soname);
	if (!*library)
		return error_set(err, VCS_ENOTFOUND, "cannot load %s: %s", soname, dlerror());
	return 0;
}

int dynamic_function(void *out, void *library, const char *name, struct vcs_error *err)
{
	void *address = dlsym(library, name);

	if (!address)
		return error_set(err, VCS_ENOTFOUND, "cannot find %s: %s", name, dlerror());
	/* ISO C has no cast from an object pointer to a function pointer. */
	memcpy(out, (const void *)&address, sizeof(address));
	return 0;
}
