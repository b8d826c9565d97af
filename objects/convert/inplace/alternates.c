#include "objects/convert/inplace/alternates.h"

#include "lib/quote.h"
#include "objects/repo/foreign_alternates.h"
#include "objects/repo/locate.h"

static const struct git_dir *lender(const struct repo_set *repos, const char *store)
{
	for (size_t i = 0; i < repos->count; i++) {
		const char *rest = path_within(store, repos->git_dirs[i].path);

		if (rest && !strcmp(rest, "objects") && repos->git_dirs[i].selected)
			return &repos->git_dirs[i];
	}
	return NULL;
}

static int append_for_backup(struct buffer *out, const struct repo_set *repos,
			     const struct git_dir *git_dir, const struct vcs_hash *hash,
			     const char *entry, struct vcs_error *err)
{
	struct buffer text = { 0 };
	const struct git_dir *other;
	struct path own, joined, store;
	int rc = path_join(&own, git_dir->path, "objects/", err);

	if (!rc)
		rc = path_join(&joined, own.text, entry, err);
	if (!rc && path_is_directory(joined.text))
		rc = path_resolve(&store, joined.text, err);
	else if (!rc)
		store = joined;
	if (rc)
		return rc;
	other = lender(repos, store.text);
	if (!other && hash)
		rc = foreign_store_redirect(&store, hash, err);
	if (rc)
		return rc;
	if (other)
		path_append_relative(&text, store.text + 1, own.text + 1);
	else
		buffer_append_string(&text, store.text);
	quote_path(out, buffer_span(&text), false);
	buffer_append_byte(out, '\n');
	rc = buffer_check(&text, err);
	buffer_release(&text);
	return rc;
}

int alternates_for_backup(struct buffer *out, const struct repo_set *repos,
			  const struct git_dir *git_dir, const struct vcs_hash *hash,
			  const char *file, struct vcs_error *err)
{
	struct buffer text = { 0 }, entry = { 0 };
	int rc = file_read(&text, file, err);
	struct span in = buffer_span(&text), line;

	while (!rc && cursor_take_line(&line, &in)) {
		if (line.size && line.data[line.size - 1] == '\r')
			line.size--;
		if (!line.size || line.data[0] == '#')
			continue;
		buffer_clear(&entry);
		if (!unquote_path(&entry, line)) {
			buffer_clear(&entry);
			buffer_append_span(&entry, line);
		}
		rc = buffer_check(&entry, err);
		if (!rc)
			rc = append_for_backup(out, repos, git_dir, hash, buffer_string(&entry),
					       err);
	}
	buffer_release(&text);
	buffer_release(&entry);
	return rc ? rc : buffer_check(out, err);
}

int alternates_stage(const struct job *job, const char *dir, struct vcs_error *err)
{
	const char *live = job->input.source->common_dir;
	struct path info;
	int rc;

	if (!job->reference)
		return 0;
	rc = path_join(&info, live, "objects/info", err);
	/* The swap moves the kept file in, or else the whole directory if the live one lacks it. */
	if (!rc && path_exists(info.text))
		rc = reference_write_alternates(job->reference, dir, KEPT_ALTERNATES, live, err);
	if (!rc)
		rc = reference_write_alternates(job->reference, dir, ALTERNATES, NULL, err);
	return rc ? rc : reference_lend_tables(job->reference, dir, err);
}
