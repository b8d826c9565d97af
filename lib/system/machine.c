#include <dlfcn.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/system/system.h"
#include "lib/system/variant.h"

#if USE_LINUX_CALLS
#include <linux/perf_event.h>
#include <sys/syscall.h>
#elif IS_BSD
#include <sys/sysctl.h>
#endif

#ifdef __APPLE__
#define CPU_MODEL_KEY "machdep.cpu.brand_string"
#else
#define CPU_MODEL_KEY "hw.model"
#endif

long system_cpu_count(void)
{
#if USE_LINUX_CALLS
	cpu_set_t allowed;

	if (!sched_getaffinity(0, sizeof(allowed), &allowed))
		return CPU_COUNT(&allowed);
#endif
	return sysconf(_SC_NPROCESSORS_ONLN);
}

void system_cpu_model(char *out, size_t size)
{
	char model[128] = "";
#if IS_BSD
	size_t room = sizeof(model) - 1;

	if (sysctlbyname(CPU_MODEL_KEY, model, &room, NULL, 0))
		return;
#else
	FILE *info = fopen("/proc/cpuinfo", "re");
	char line[256];

	if (!info)
		return;
	while (fgets(line, sizeof(line), info))
		if (sscanf(line, "model name : %127[ -~]", model) == 1)
			break;
	fclose(info);
#endif
	if (*model)
		snprintf(out, size, "%s", model);
}

int system_open_cycle_counter(void)
{
#if USE_LINUX_CALLS
	struct perf_event_attr event = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(event),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.pinned = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};

	return (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
#else
	return -1;
#endif
}

void *system_open_library(const char *soname)
{
#ifdef __APPLE__
	/* libfoo.so.1 is libfoo.1.dylib. */
	const char *suffix = strstr(soname, ".so.");
	char name[NAME_MAX + 1];

	if (suffix) {
		snprintf(name, sizeof(name), "%.*s%s.dylib", (int)(suffix - soname), soname,
			 suffix + strlen(".so"));
		soname = name;
	}
#endif
	return dlopen(soname, RTLD_NOW | RTLD_LOCAL);
}
