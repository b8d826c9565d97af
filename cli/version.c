#include <openssl/crypto.h>
#include <stdio.h>
#include <zlib.h>
#if HAVE_LIBDEFLATE
#include <libdeflate.h>
#endif

#include "cli/bench/libgit2.h"
#include "cli/support/command.h"
#include "version_number.h"

static void print_peers(void)
{
	if (HAVE_LIBGIT2)
		printf("  libgit2     %s (only for benchmarks)\n",
		       libgit2_load(NULL) ? "not found" : libgit2_version());
	else
		puts("  libgit2     not built in");
	puts(HAVE_LIBB2 ? "  libb2       loaded if installed (only for benchmarks)" :
			  "  libb2       not built in");
}

static void print_libraries(void)
{
	puts("\nLibraries:");
	printf("  OpenSSL     %s\n", OpenSSL_version(OPENSSL_VERSION_STRING));
	printf("  zlib        %s\n", zlibVersion());
#if HAVE_LIBDEFLATE
	puts("  libdeflate  " LIBDEFLATE_VERSION_STRING " (when built)");
#else
	puts("  libdeflate  not built in");
#endif
	print_peers();
}

static void print_kernels_of(const struct vcs_hash *hash)
{
	printf("  %-11s %s, %s\n", hash->name, hash_stream_kernel(hash)->name,
	       hash_batch_kernel(hash)->name);
}

static void print_kernels(void)
{
	const struct vcs_hash *hash;

	puts("\nKernels, for a stream and for a batch:");
	for (size_t i = 0; (hash = hash_at(i)); i++)
		if (hash->flags & HASH_OBJECT_FORMAT)
			print_kernels_of(hash);
	print_kernels_of(hash_sha1dc());
}

static int run(UNUSED const struct arguments *args, UNUSED struct vcs_error *err)
{
	puts("vcs " VCS_VERSION);
	print_libraries();
	print_kernels();
	return 0;
}

const struct command version_command = {
	.name = "version",
	.topic = TOPIC_EVERYDAY,
	.summary = "Show the version, and the libraries and kernels in use",
	.usage = "",
	.description =
		"The first line is 'vcs VERSION'. The rest is for people and their bug reports:\n"
		"the libraries, and the kernels that each object format uses on this CPU.\n"
		"'vcs hashes' lists those of the checksums too.",
	.examples = "vcs --version",
	.run = run,
};
