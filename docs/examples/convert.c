/* convert SRC DST: converts a repository to SHA-256, with progress. Ctrl-C cancels. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <vcs/vcs.h>

static volatile sig_atomic_t interrupted;

static void interrupt(int number)
{
	interrupted = number;
}

static int show(void *stream, const char *phase, uint64_t done, uint64_t total)
{
	fprintf(stream, "%s: %" PRIu64 "/%" PRIu64 "\n", phase, done, total);
	return interrupted;
}

int main(int argc, char **argv)
{
	const struct vcs_convert_options options = {
		.size = sizeof(options),
		.hash = vcs_hash_by_name("sha256"),
		.progress = show,
		.payload = stderr,
	};
	struct vcs_report *report;
	struct vcs_error err;
	int rc;

	if (argc != 3)
		return 2;
	signal(SIGINT, interrupt);
	rc = vcs_convert_copy(&report, argv[1], argv[2], &options, &err);
	if (rc)
		fprintf(stderr, "%s\n", err.message);
	else
		printf("%" PRIu64 " commits\n", vcs_report_count(report, VCS_REPORT_COMMITS));
	vcs_report_free(report);
	return rc ? 1 : 0;
}
