#include <signal.h>
#include <unistd.h>

#include "cli/support/left_to_git.h"
#include "cli/support/output.h"
#include "cli/support/progress.h"
#include "cli/support/signals.h"
#include "cli/support/suggest.h"
#include "cli/support/usage.h"
#include "lib/system/system.h"
#include "objects/repo/precompose.h"
#include "objects/repo/repo.h"

static bool is_help(const char *word)
{
	return !strcmp(word, "--help") || !strcmp(word, "-h");
}

static int check_operands(const struct command *command, const struct arguments *args,
			  struct vcs_error *err)
{
	if (args->count < command->min_operands)
		return usage_error(err, "too few arguments");
	if (args->count > command->max_operands)
		return usage_error(err, "unexpected argument '%s'",
				   args->operands[command->max_operands]);
	return 0;
}

/* As in git, a path or ref on the command line is spelled as core.precomposeUnicode asks. */
static int precompose_words(struct string_list *out, char **words, struct vcs_error *err)
{
	struct vcs_repo *repo = NULL;
	bool any = false;
	int rc = 0;

	for (char **word = words; *word && !any; word++)
		any = name_is_decomposed(*word);
	if (!any || repo_discover(&repo, NULL))
		return 0;
	for (; !rc && *words; words++)
		rc = string_list_add(out, *words, err);
	if (!rc)
		rc = precompose_all(out, repo->config, err);
	repo_free(repo);
	return rc;
}

static int run_command(const struct command *command, char **words, struct vcs_error *err)
{
	bool in_repository = command->topic == TOPIC_EVERYDAY || command->topic == TOPIC_PLUMBING;
	struct string_list composed = { 0 };
	struct arguments args;
	int rc = in_repository ? precompose_words(&composed, words, err) : 0;

	/* Parsing overwrites the array, so it must not be the one that owns the strings. */
	for (size_t i = 0; !rc && i < composed.count; i++)
		words[i] = composed.items[i];
	if (!rc)
		rc = options_parse(&args, command->options, words, err);
	if (!rc && args.wants_help) {
		usage_print_command(stdout, command);
	} else if (!rc) {
		rc = check_operands(command, &args, err);
		if (!rc)
			rc = command->run(&args, err);
	}
	options_release(command->options);
	string_list_release(&composed);
	return rc;
}

/* Obeys each leading "-C DIR". As in git, an empty DIR changes nothing. */
static int change_directory(char ***words, struct vcs_error *err)
{
	while (**words && string_starts_with(**words, "-C")) {
		const char *dir = *(*words)++ + strlen("-C");

		if (!*dir && !**words)
			return usage_error(err, "-C needs a directory");
		if (!*dir)
			dir = *(*words)++;
		if (*dir && chdir(dir))
			return error_from_errno(err, "cannot change to '%s'", dir);
	}
	return 0;
}

static int unknown_option(const char *word, struct vcs_error *err)
{
	struct suggestion guess = { .typed = word + strspn(word, "-") };

	suggestion_consider(&guess, span_of_string("help"));
	suggestion_consider(&guess, span_of_string("version"));
	return usage_error(err, "unknown option '%s'%s", word,
			   guess.best.size ? suggestion_text(&guess, "--") :
					     "; only -C goes before the command");
}

/* How far the command line was understood, which decides the help after a usage error. */
struct invocation {
	const char *group;
	const struct command *command;
	const char *git_command;
};

static int dispatch(struct invocation *invocation, char **words, struct vcs_error *err)
{
	size_t taken;
	int rc;

	if (!words[0] || is_help(words[0])) {
		usage_print_overview(words[0] ? stdout : stderr);
		return words[0] ? 0 : STATUS_USAGE;
	}
	if (!strcmp(words[0], "--version"))
		words[0] += strlen("--");
	if (words[0][0] == '-')
		return unknown_option(words[0], err);
	if (is_left_to_git(words[0])) {
		invocation->git_command = words[0];
		return usage_error(err, "'%s' is not a command of vcs", words[0]);
	}
	if (command_group_exists(words[0]))
		invocation->group = words[0];
	if (invocation->group && words[1] && is_help(words[1])) {
		usage_print_group(stdout, invocation->group);
		return 0;
	}
	rc = command_find(&invocation->command, &taken, words, words[1] ? 2 : 1, err);
	return rc ? rc : run_command(invocation->command, words + taken, err);
}

static void print_usage_hint(const struct invocation *invocation)
{
	if (invocation->command)
		usage_print_forms(stderr, invocation->command);
	else if (invocation->group)
		usage_print_group(stderr, invocation->group);
	else if (invocation->git_command)
		explain_left_to_git(invocation->git_command);
	else
		message("'vcs help' lists the commands.");
}

static int exit_status(int rc)
{
	if (rc == VCS_ECHOICE)
		return STATUS_CHOICE;
	return rc < 0 ? STATUS_NO : rc;
}

int main(int argc, char **argv)
{
	struct invocation invocation = { 0 };
	struct vcs_error err = { 0 };
	char **words = argv + (argc > 0);
	int rc;

	system_keep_freed_pages();
	signals_catch_write_failures();
	rc = change_directory(&words, &err);
	if (!rc)
		rc = dispatch(&invocation, words, &err);
	progress_clear();

	if (output_flush(rc < 0 ? NULL : &err)) {
		/* The reader has all it wants, as with `| head`: nothing to complain of. */
		if (signals_pipe_closed())
			signals_die_of(SIGPIPE);
		rc = rc < 0 ? rc : VCS_EIO;
	}
	if (rc && rc != STATUS_NO && err.message[0]) {
		message_error("%s", err.message);
		if (rc == STATUS_USAGE)
			print_usage_hint(&invocation);
	}
	if (signals_interrupt())
		signals_die_of(signals_interrupt());
	return exit_status(rc);
}
