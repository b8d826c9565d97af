#include "objects/convert/advice/checks.h"

#include "lib/quote.h"

#define CUSTOMARY_LIST ".git-blame-ignore-revs"

struct list_search {
	struct convert_report *report;
	const struct job *job;
	const char *dir; /* where relative paths start */
	struct string_list seen;
};

struct id_count {
	size_t old;
	size_t unknown; /* of those, the ones that the table will lack */
};

static struct id_count count_ids(struct span list, const struct job *job)
{
	struct id_count count = { 0 };
	struct vcs_oid id, new_id;
	struct span line;

	text_check_mark(&list);
	while (cursor_take_line(&line, &list)) {
		while (cursor_skip_prefix(&line, " ") || cursor_skip_prefix(&line, "\t"))
			continue;
		if (!cursor_take_oid(&id, &line, job->known.from) ||
		    (line.size && hex_digit_value(line.data[0]) >= 0))
			continue;
		count.old++;
		count.unknown += !pipeline_new_or_known_id(&new_id, job->pipeline, &id);
	}
	return count;
}

static int warn(const struct list_search *search, const char *file, const char *reader,
		bool is_shared, struct id_count count, struct vcs_error *err)
{
	const char *hash = search->job->known.from->name;
	struct buffer text = { 0 };

	buffer_printf(&text, "%s lists %s ids, which %s will refuse; ", file, hash, reader);
	if (is_shared)
		buffer_append_string(
			&text, "other repositories read it too, so move the setting into each, ");
	if (count.unknown)
		buffer_printf(&text, "delete the %zu that the following leaves, ", count.unknown);
	buffer_append_string(&text, is_shared	  ? "and give this one the output of: vcs -C " :
				    count.unknown ? "and run: vcs -C " :
						    "run: vcs -C ");
	quote_shell(&text, span_of_string(search->dir));
	buffer_append_string(&text, is_shared ? " map rewrite " : " map rewrite --in-place ");
	quote_shell(&text, span_of_string(file));
	return report_adopt_warning(search->report, WARNING_NORMAL, buffer_detach(&text), err);
}

static int check_list(struct list_search *search, const char *file, const char *reader,
		      bool is_shared, struct vcs_error *err)
{
	struct buffer list = { 0 };
	struct id_count count;
	struct path path;
	int rc = path_join(&path, search->dir, file, err);

	if (rc || string_list_contains(&search->seen, path.text))
		return rc;
	rc = string_list_add(&search->seen, path.text, err);
	if (!rc)
		rc = file_read(&list, path.text, err);
	count = count_ids(buffer_span(&list), search->job);
	if (!rc && count.old)
		rc = warn(search, file, reader, is_shared, count, err);
	buffer_release(&list);
	return rc;
}

static int check_setting(struct list_search *search, const char *key, const char *reader,
			 struct vcs_error *err)
{
	const struct config_entry *entry = NULL;
	struct path file;
	int rc = 0;

	while (rc != VCS_ENOMEM &&
	       (entry = config_next(search->job->input.source->config, key, entry))) {
		rc = config_entry_path(&file, entry, err);
		if (!rc)
			rc = check_list(search, file.text, reader,
					entry->scope < CONFIG_LOCAL && *file.text == '/', err);
	}
	return rc;
}

int advise_on_id_lists(struct convert_report *report, const struct job *job, struct vcs_error *err)
{
	static const struct {
		const char *key;
		const char *reader;
	} settings[] = {
		{ "receive.fsck.skipList", "the check of a push" },
		{ "fetch.fsck.skipList", "the check of a fetch" },
		{ "fsck.skipList", "`git fsck`" },
		{ "blame.ignoreRevsFile", "`git blame`" },
	};
	const struct vcs_repo *repo = job->input.source;
	struct list_search search = { report, job,
				      .dir = repo->work_tree ? repo->work_tree : repo->git_dir };
	int rc = 0;

	for (size_t i = 0; rc != VCS_ENOMEM && i < ARRAY_SIZE(settings); i++)
		rc = check_setting(&search, settings[i].key, settings[i].reader, err);
	if (rc != VCS_ENOMEM && repo->work_tree)
		rc = check_list(&search, CUSTOMARY_LIST, "`git blame`", false, err);
	string_list_release(&search.seen);
	return rc == VCS_ENOMEM ? rc : 0;
}
