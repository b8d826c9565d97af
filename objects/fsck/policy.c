#include "objects/fsck/policy.h"

#include <ctype.h>
#include <stdio.h>

#include "lib/text.h"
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

static int load_severity(struct fsck_policy *policy, const struct config *config,
			 enum syntax_problem problem, struct vcs_error *err)
{
	const struct config_entry *entry;
	char key[MAX_KEY_SIZE];

	policy->severities[problem] = syntax_problem_severity(problem, policy->strict);
	snprintf(key, sizeof(key), "%s.%s", policy->section, syntax_problem_name(problem));
	entry = config_find(config, key);
	return entry ? parse_severity(&policy->severities[problem], entry, err) : 0;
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

static int parse_skip_list(struct fsck_policy *policy, const struct vcs_hash *hash, struct span in,
			   const char *path, struct vcs_error *err)
{
	struct vcs_oid id;
	struct span line;
	int rc = 0;

	text_check_mark(&in);
	for (size_t number = 1; !rc && cursor_take_line(&line, &in); number++) {
		line = without_comment_and_blanks(line);
		if (oid_parse(&id, line, hash) ||
		    (policy->other && oid_parse(&id, line, policy->other)))
			rc = oid_set_add(NULL, NULL, &policy->excused, &id, err);
		else if (line.size)
			rc = error_set(err, VCS_EINVALID, "%s:%zu: expected a full %s id", path,
				       number, hash->name);
	}
	return rc;
}

static int load_skip_list(struct fsck_policy *policy, const struct vcs_repo *repo,
			  const struct config_entry *entry, struct vcs_error *err)
{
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
		rc = parse_skip_list(policy, repo->hash, buffer_span(&text), path.text, err);
	buffer_release(&text);
	return rc ? config_entry_blame(entry, rc, err) : 0;
}

int fsck_policy_load(struct fsck_policy *policy, const struct vcs_repo *repo, struct vcs_error *err)
{
	const struct config_entry *entry = NULL;
	char key[MAX_KEY_SIZE];
	int rc = 0;

	for (enum syntax_problem problem = 0; !rc && problem < SYNTAX_PROBLEM_COUNT; problem++)
		rc = load_severity(policy, repo->config, problem, err);
	snprintf(key, sizeof(key), "%s.skipList", policy->section);
	while (!rc && (entry = config_next(repo->config, key, entry)))
		rc = load_skip_list(policy, repo, entry, err);
	return rc;
}

enum severity fsck_policy_judge(const struct fsck_policy *policy, enum syntax_problem problem,
				const struct vcs_oid *id)
{
	return oid_set_contains(&policy->excused, id) ? SEVERITY_IGNORE :
							policy->severities[problem];
}

void fsck_policy_release(struct fsck_policy *policy)
{
	oid_set_release(&policy->excused);
}
