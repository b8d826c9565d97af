#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/compiler.h"
#include "lib/cursor.h"
#include "lib/system/system.h"
#include "lib/system/variant.h"

#ifdef __GLIBC__
#include <malloc.h>
#elif defined(__APPLE__)
#include <libproc.h>
#elif defined(__FreeBSD__)
#include <sys/sysctl.h>
#include <sys/user.h>
#endif

#define HUGE_PAGE_SIZE (2 * MIB)

void memory_wipe(void *data, size_t size)
{
	memset(data, 0, size);
	/* The compiler must assume that this reads the zeros. */
	__asm__ volatile("" : : "r"(data) : "memory");
}

void *memory_resize(void *items, size_t count, size_t item_size)
{
	size_t size;

	if (!__builtin_mul_overflow(count, item_size, &size))
		return realloc(items, MAX_OF(size, 1));
	errno = ENOMEM;
	return NULL;
}

void system_use_huge_pages(UNUSED void *data, UNUSED size_t size)
{
#if USE_LINUX_CALLS
	size_t skipped = -(uintptr_t)data % HUGE_PAGE_SIZE;

	if (size >= skipped + HUGE_PAGE_SIZE)
		madvise((uint8_t *)data + skipped,
			(size - skipped) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE, MADV_HUGEPAGE);
#endif
}

void system_keep_freed_pages(void)
{
#if USE_LINUX_CALLS && defined(__GLIBC__)
	mallopt(M_MMAP_THRESHOLD, 16 * MIB);
	mallopt(M_TRIM_THRESHOLD, 32 * MIB);
#endif
}

uint64_t system_private_memory(void)
{
#ifdef __APPLE__
	struct rusage_info_v0 usage;

	if (proc_pid_rusage(getpid(), RUSAGE_INFO_V0, (rusage_info_t *)&usage))
		return 0;
	return usage.ri_phys_footprint;
#elif defined(__FreeBSD__)
	const int query[] = { CTL_KERN, KERN_PROC, KERN_PROC_PID, getpid() };
	struct kinfo_proc self;
	size_t size = sizeof(self);

	if (sysctl(query, ARRAY_SIZE(query), &self, &size, NULL, 0))
		return 0;
	return (uint64_t)self.ki_rssize * (uint64_t)sysconf(_SC_PAGESIZE);
#else
	uint64_t pages[3] = { 0 }; /* all, resident, of those backed by files */
	int fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
	char text[128];
	ssize_t size = fd < 0 ? 0 : read(fd, text, sizeof(text));
	struct span in = span_of(text, (size_t)MAX_OF(size, 0));

	if (fd >= 0)
		close(fd);
	for (size_t i = 0; i < ARRAY_SIZE(pages); i++)
		if (!cursor_take_decimal(&pages[i], &in) || !cursor_skip_prefix(&in, " "))
			return 0;
	return (pages[1] - MIN_OF(pages[1], pages[2])) * (uint64_t)sysconf(_SC_PAGESIZE);
#endif
}
