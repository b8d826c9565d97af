/* How much each problem matters: git's settings fsck.<msg-id> and fsck.skipList. */

#include <ctype.h>
#include <stdio.h>

#include "lib/text.h"
#include "objects/fsck/checker.h"
#include "objects/repo/config/config.h"

#define MAX_KEY_SIZE 64

static int parse_severity(enum severity *out, const struct config_entry *entry,
			  struct vcs_error *err)
{
	static const char *const names[] = {
		[SEVERITY_IGNORE] = "ignore",
		[SEVERITY_WARNING] = "warn",
		[SEVERITY_ERROR] = "error",
	};

	for (size_t i = 0; entry->value && i < ARRAY_SIZE(names); i++) {
		if (!strcmp(entry->value, names[i])) {
			*out = (enum severity)i;
			return 0;
		}
	}
	return config_entry_blame(
		entry, error_set(err, VCS_EINVALID, "expected 'error', 'warn' or 'ignore'"), err);
}

static int load_severity(struct checker *checker, enum syntax_problem problem,
			 struct vcs_error *err)
{
	const struct config_entry *entry;
	char key[MAX_KEY_SIZE];

	checker->severities[problem] = syntax_problem_severity(problem, checker->options->strict);
	snprintf(key, sizeof(key), "fsck.%s", syntax_problem_name(problem));
	entry = config_find(checker->repo->config, key);
	return entry ? parse_severity(&checker->severities[problem], entry, err) : 0;
}

static struct span without_comment_and_blanks(struct span line)
{
	struct span text = line;

	cursor_take_until(&text, &line, '#');
	while (text.size && isspace(text.data[0]))
		cursor_skip(&text, 1);
	while (text.size && isspace(text.data[text.size - 1]))
		text.size--;
	return text;
}

static int parse_skip_list(struct checker *checker, struct span in, const char *path,
			   struct vcs_error *err)
{
	const struct vcs_hash *hash = checker->repo->hash;
	struct vcs_oid id;
	struct span line;
	int rc = 0;

	text_check_mark(&in);
	for (size_t number = 1; !rc && cursor_take_line(&line, &in); number++) {
		line = without_comment_and_blanks(line);
		if (oid_parse(&id, line, hash))
			rc = oid_set_add(NULL, NULL, &checker->excused, &id, err);
		else if (line.size)
			rc = error_set(err, VCS_EINVALID, "%s:%zu: expected a full %s id", path,
				       number, hash->name);
	}
	return rc;
}

static int load_skip_list(struct checker *checker, const struct config_entry *entry,
			  struct vcs_error *err)
{
	const struct vcs_repo *repo = checker->repo;
	struct buffer text = { 0 };
	struct path given, path;
	int rc = config_entry_path(&given, entry, err);

	/* A missing file that is marked ":(optional)". */
	if (rc)
		return rc == VCS_ENOTFOUND ? 0 : rc;
	/* git reads it after changing to the top of the work tree. */
	rc = path_join(&path, repo->work_tree ? repo->work_tree : ".", given.text, err);
	if (!rc)
		rc = file_read_input(&text, path.text, err);
	if (!rc)
		rc = parse_skip_list(checker, buffer_span(&text), path.text, err);
	buffer_release(&text);
	return rc ? config_entry_blame(entry, rc, err) : 0;
}

int fsck_load_policy(struct checker *checker, struct vcs_error *err)
{
	const struct config_entry *entry = NULL;
	int rc = 0;

	for (enum syntax_problem problem = 0; !rc && problem < SYNTAX_PROBLEM_COUNT; problem++)
		rc = load_severity(checker, problem, err);
	while (!rc && (entry = config_next(checker->repo->config, "fsck.skipList", entry)))
		rc = load_skip_list(checker, entry, err);
	return rc;
}
