#include "objects/migrate/jobs.h"

#include <stdlib.h>

#include "lib/quote.h"
#include "lib/small_file.h"
#include "lib/sort.h"
#include "objects/migrate/run.h"

/* GNU parallel runs a job for each core, so only a giant gains from threads of its own. */
#define GIANT_OBJECTS 100000
#define MIN_LEVEL_DIGITS 3

struct job_writer {
	struct job_lists *lists;
	const struct migration_plan *plan;
	const struct convert_options *options;
	struct path dir;
	struct buffer common; /* the options of every job */
	struct buffer text;
	bool *left_out;
	size_t *named_by; /* for each repository, one more than the last whose job named it */
	struct numbers named;
};

static void append_word(struct buffer *out, const char *before, const char *word)
{
	buffer_append_string(out, before);
	quote_shell(out, span_of_string(word));
}

static void append_path(struct buffer *out, const char *before, const char *dir, const char *name)
{
	append_word(out, before, dir);
	append_word(out, "/", name);
}

/* A job starts in whatever directory its host gives it. */
static int append_files(struct buffer *out, const char *option, const struct string_list *paths,
			struct vcs_error *err)
{
	struct path real;
	int rc = 0;

	for (size_t i = 0; !rc && i < paths->count; i++) {
		rc = path_resolve(&real, paths->items[i], err);
		if (!rc)
			append_word(out, option, real.text);
	}
	return rc;
}

static int append_options(struct buffer *out, const struct convert_options *options,
			  struct vcs_error *err)
{
	int rc;

	buffer_printf(out, " --hash=%s --preserve%s%s%s%s", options->hash->name,
		      options->force ? " --force" : "", options->all_refs ? " --all-refs" : "",
		      options->pad_missing ? " --missing=pad" : "",
		      options->skip_detection ? " --no-detect-collisions" : "");
	if (options->memory)
		buffer_printf(out, " --memory=%zu", options->memory);
	for (size_t i = 0; i < options->refs.count; i++)
		append_word(out, " --refs=", options->refs.items[i]);
	for (size_t i = 0; i < options->excludes.count; i++)
		append_word(out, " --exclude=", options->excludes.items[i]);
	rc = append_files(out, " --map=", &options->map_files, err);
	if (!rc)
		rc = append_files(out, " --submodule=", &options->submodules, err);
	return rc ? rc : buffer_check(out, err);
}

static bool gets_copy(const struct job_writer *writer, size_t index)
{
	return index != PLAN_NONE && writer->plan->repos[index].hash != writer->options->hash;
}

static int name_submodules(struct job_writer *writer, size_t index, const struct planned_repo *of,
			   struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < of->submodule_count; i++) {
		size_t other = of->submodules[i];

		if (other != index && writer->named_by[other] != index + 1)
			rc = numbers_add(&writer->named, (uint32_t)other, err);
		writer->named_by[other] = index + 1;
	}
	return rc;
}

/*
 * A copy's table answers at once. The original is for commits that no ref reaches, and for a
 * submodule that comes later, which is translated on the spot with the help of its own.
 */
static int append_submodules(struct job_writer *writer, size_t index, struct vcs_error *err)
{
	const struct migration_plan *plan = writer->plan;
	struct numbers *named = &writer->named;
	int rc;

	named->count = 0;
	rc = name_submodules(writer, index, &plan->repos[index], err);
	for (size_t i = 0; !rc && i < named->count; i++) {
		const struct planned_repo *other = &plan->repos[named->items[i]];

		if (other->level >= plan->repos[index].level)
			rc = name_submodules(writer, index, other, err);
		else if (gets_copy(writer, named->items[i]))
			append_path(&writer->text, " --submodule=", plan->new_dir, other->name);
	}
	for (size_t i = 0; i < named->count; i++)
		append_word(&writer->text, " --submodule=", plan->repos[named->items[i]].path);
	return rc;
}

static int append_job(struct job_writer *writer, size_t index, struct vcs_error *err)
{
	const struct migration_plan *plan = writer->plan;
	const struct planned_repo *repo = &plan->repos[index];
	struct buffer *text = &writer->text;
	struct path report, parent;
	int rc = path_format(&report, err, "%s/reports/%s.json", writer->dir.text, repo->name);

	/* Going first would put a directory where the copy of the container belongs. */
	if (gets_copy(writer, repo->container)) {
		append_path(text, "ls ", plan->new_dir, plan->repos[repo->container].name);
		buffer_append_string(text, "/HEAD >/dev/null && ");
	}
	buffer_append_string(text, "vcs convert --update --json");
	if (repo->objects < GIANT_OBJECTS)
		buffer_append_string(text, " --threads=1");
	if (gets_copy(writer, repo->lender))
		append_path(text, " --reference=", plan->new_dir, plan->repos[repo->lender].name);
	if (!rc)
		rc = append_submodules(writer, index, err);
	if (rc)
		return rc;
	buffer_append_span(text, buffer_span(&writer->common));
	append_word(text, " ", repo->path);
	append_path(text, " ", plan->new_dir, repo->name);
	append_word(text, " >", report.text);
	buffer_append_byte(text, '\n');
	writer->lists->jobs++;
	rc = path_parent(&parent, report.text, err);
	return rc ? rc : dir_create_unsynced(parent.text, NULL, err);
}

/* The largest go first, so that none of them starts when the other hosts are nearly done. */
static int append_level(struct job_writer *writer, size_t first, size_t end, struct vcs_error *err)
{
	struct sort_item *items = array_new(end - first, sizeof(*items));
	size_t count = 0;
	int rc = items ? 0 : error_no_memory(err);

	for (size_t i = first; !rc && i < end; i++)
		if (!writer->left_out[i] && gets_copy(writer, i))
			items[count++] =
				(struct sort_item){ ~writer->plan->repos[i].bytes, (uint32_t)i };
	if (!rc)
		rc = sort_by_key(items, count, 1, err);
	for (size_t i = 0; !rc && i < count; i++)
		rc = append_job(writer, items[i].value, err);
	free(items);
	return rc;
}

static int write_levels(struct job_writer *writer, struct vcs_error *err)
{
	const struct migration_plan *plan = writer->plan;
	unsigned levels = plan->count ? plan->repos[plan->count - 1].level + 1 : 0;
	int digits = MIN_LEVEL_DIGITS, rc = 0;

	/* The shell's order of the names must be that of the levels. */
	for (unsigned rest = levels / 1000; rest; rest /= 10)
		digits++;
	for (size_t first = 0, end = 0; !rc && first < plan->count; first = end) {
		unsigned level = plan->repos[first].level;
		struct path name;

		while (end < plan->count && plan->repos[end].level == level)
			end++;
		buffer_clear(&writer->text);
		rc = append_level(writer, first, end, err);
		if (rc || (!writer->text.size && !writer->text.failed))
			continue;
		rc = path_format(&name, err, "level-%0*u", digits, level + 1);
		if (!rc)
			rc = file_put_buffer(writer->dir.text, name.text, &writer->text, err);
		if (!rc)
			rc = string_list_adopt(&writer->lists->paths,
					       string_format("%s/%s", writer->dir.text, name.text),
					       err);
	}
	return rc;
}

static int leave_out(struct job_writer *writer, size_t index, const char *why, const char *other,
		     struct vcs_error *err)
{
	writer->left_out[index] = true;
	return string_list_adopt(
		&writer->lists->left_out,
		string_format("%s: %s%s", writer->plan->repos[index].name, why, other), err);
}

static int leave_out_unfit(struct job_writer *writer, struct vcs_error *err)
{
	const struct migration_plan *plan = writer->plan;
	int rc = 0;

	for (size_t i = 0; !rc && i < plan->count; i++) {
		const struct planned_repo *repo = &plan->repos[i];

		if (repo->problems.count)
			rc = leave_out(writer, i, repo->problems.items[0], "", err);
		else if (strchr(repo->name, '\n') || strchr(repo->path, '\n'))
			rc = leave_out(writer, i,
				       "its path does not fit on a line; `vcs migrate` converts it",
				       "", err);
	}
	writer->lists->has_problem = writer->lists->left_out.count;
	for (size_t i = 0; !rc && !writer->options->pad_missing && i < plan->outside_count; i++) {
		if (writer->left_out[plan->outside[i].repo])
			continue;
		writer->lists->needs_choice = true;
		rc = leave_out(writer, plan->outside[i].repo,
			       "it names commits that are not under the folder", "", err);
	}
	return rc;
}

static size_t find_left_out_need(const struct job_writer *writer, const struct planned_repo *repo)
{
	if (repo->lender != PLAN_NONE && writer->left_out[repo->lender])
		return repo->lender;
	if (repo->container != PLAN_NONE && writer->left_out[repo->container])
		return repo->container;
	for (size_t i = 0; i < repo->submodule_count; i++)
		if (writer->left_out[repo->submodules[i]])
			return repo->submodules[i];
	return PLAN_NONE;
}

/* One pass does it, unless a repository needs a later one. */
static int leave_out_held(struct job_writer *writer, struct vcs_error *err)
{
	const struct migration_plan *plan = writer->plan;
	int rc = 0;

	for (size_t before = 0; !rc && before != writer->lists->left_out.count;) {
		before = writer->lists->left_out.count;
		for (size_t i = 0; !rc && i < plan->count; i++) {
			size_t need = find_left_out_need(writer, &plan->repos[i]);

			if (need != PLAN_NONE && !writer->left_out[i])
				rc = leave_out(writer, i, "it needs ", plan->repos[need].name, err);
		}
	}
	return rc;
}

/* GNU parallel's logs go by line number, so old ones would make it skip new jobs. */
static int claim_dir(struct job_writer *writer, const char *dir, struct vcs_error *err)
{
	struct string_list names = { 0 };
	int rc = dir_list_optional(&names, dir, err);

	if (!rc && names.count)
		rc = error_set(err, VCS_EEXISTS,
			       "%s is not empty; give the job lists a new directory", dir);
	string_list_release(&names);
	if (!rc)
		rc = dir_create(dir, err);
	return rc ? rc : path_resolve(&writer->dir, dir, err);
}

static int write_lists(struct job_lists *out, const char *dir, struct migration *migration,
		       struct vcs_error *err)
{
	const struct convert_options *options = migration->options;
	const struct migration_plan *plan = &migration->plan;
	struct job_writer writer = { out, plan, options,
				     .left_out = array_new(plan->count, sizeof(bool)),
				     .named_by = array_new(plan->count, sizeof(size_t)) };
	int rc = writer.left_out && writer.named_by ? append_options(&writer.common, options, err) :
						      error_no_memory(err);

	if (!rc && (strchr(buffer_string(&writer.common), '\n') || strchr(plan->new_dir, '\n') ||
		    strchr(dir, '\n')))
		rc = error_set(err, VCS_EINVALID,
			       "a job is one line, so no argument may have a newline in it");
	if (!rc)
		rc = leave_out_unfit(&writer, err);
	if (!rc)
		rc = leave_out_held(&writer, err);
	if (!rc)
		rc = claim_dir(&writer, dir, err);
	if (!rc)
		rc = folders_create(migration, err);
	if (!rc)
		rc = write_levels(&writer, err);
	buffer_release(&writer.common);
	buffer_release(&writer.text);
	free(writer.left_out);
	free(writer.named_by);
	free(writer.named.items);
	return rc;
}

int job_lists_write(struct job_lists *out, const char *dir, struct migration *migration,
		    struct vcs_error *err)
{
	int rc = folders_check(migration, err);

	if (!rc)
		rc = migration_plan_make(&migration->plan, migration->old_dir, migration->new_dir,
					 migration->options, err);
	return rc ? rc : write_lists(out, dir, migration, err);
}

void job_lists_release(struct job_lists *lists)
{
	string_list_release(&lists->paths);
	string_list_release(&lists->left_out);
}
