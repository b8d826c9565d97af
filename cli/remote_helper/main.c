/* git-remote-vcs, which git runs for a URL that starts with "vcs::". */

#include <stdio.h>
#include <unistd.h>

#include "cli/remote_helper/display.h"
#include "cli/support/message.h"
#include "cli/support/signals.h"
#include "lib/system/system.h"
#include "objects/bridge/client/helper.h"

#define CLEANUP_SECONDS 5

static int print_usage(FILE *stream, int status)
{
	fputs("usage: git clone vcs::URL\n"
	      "   or: git remote set-url NAME vcs::URL\n"
	      "\n"
	      "git runs this program to fetch from and push to a remote under another hash.\n"
	      "See git-remote-vcs(1).\n",
	      stream);
	return status;
}

static int serve(const char *name, const char *url)
{
	struct remote remote = { name, url, .verbosity = 1 };
	struct transfer_display display = { .remote = &remote };
	struct vcs_error err = { 0 };
	struct wire git;
	int rc;

	remote.output = display_output(&display);
	wire_open(&git, STDIN_FILENO, STDOUT_FILENO, "git", WIRE_SERVER_LIMIT);
	rc = helper_run(&git, &remote, &err);
	wire_release(&git);
	display_finish(&display, !rc);
	if (signals_interrupt())
		signals_die_of(signals_interrupt());
	if (rc && rc != VCS_ECANCELLED && err.message[0])
		message_error("%s", err.message);
	return rc ? STATUS_NO : STATUS_DONE;
}

int main(int argc, char **argv)
{
	if (argc == 2 && (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h")))
		return print_usage(stdout, STATUS_DONE);
	if (argc != 3)
		return print_usage(stderr, STATUS_USAGE);
	system_keep_freed_pages();
	signals_catch_write_failures();
	/* Ctrl-C reaches us directly, and again through the git that started us. */
	signals_defer_interrupts_for(CLEANUP_SECONDS);
	return serve(argv[1], argv[2]);
}
