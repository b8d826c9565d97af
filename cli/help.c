#include "cli/support/usage.h"

static int run(const struct arguments *args, struct vcs_error *err)
{
	const struct command *command;
	size_t taken;
	int rc = 0;

	if (!args->count) {
		usage_print_overview(stdout);
	} else if (args->count == 1 && command_group_exists(args->operands[0])) {
		usage_print_group(stdout, args->operands[0]);
	} else {
		rc = command_find(&command, &taken, args->operands, args->count, err);
		if (!rc)
			usage_print_command(stdout, command);
	}
	return rc;
}

const struct command help_command = {
	.name = "help",
	.topic = TOPIC_EVERYDAY,
	.summary = "Explain a command",
	.usage = "[COMMAND [SUBCOMMAND]]",
	.description = "Lists the commands, or explains one as 'vcs COMMAND --help' does.",
	.examples = "vcs help map export",
	.operands = OPTION_TEXT,
	.max_operands = 2,
	.run = run,
};
