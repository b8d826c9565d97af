/*
 * A submodule's commits may have gitlinks of their own. Rather than recurse, its translation stops
 * when it meets one that another repository can translate, and starts again once that one has.
 * Where that would go round in a circle, it takes in the objects of those that wait for it: in one
 * store, a gitlink is a link like any other.
 */

#include "objects/convert/job.h"

#include <stdlib.h>

#include "objects/convert/tables/published.h"
#include "objects/repo/module_sites.h"
#include "objects/repo/shallow.h"
#include "objects/store/bulk/inventory.h"

struct module {
	struct vcs_repo *repo;
	const struct map_set *maps;
	struct odb_reader reader;
	struct oid_set wanted;
	size_t tried;		    /* how many of @wanted are translated, or cannot be */
	bool waiting;		    /* stopped, for others to go first */
	struct numbers absorbed;    /* the modules whose objects it reads as its own */
	struct known_ids recovered; /* see recover_old_ids() */
	bool is_recovered;
};

struct submodule_search {
	struct job *outer;
	struct known_ids *known;
	struct convert_options options;
	struct module *modules;
	size_t count;
	size_t capacity;
	struct numbers stack;	/* of the modules to translate */
	bool asked;		/* a module was given work since the current translation began */
	struct module *current; /* being translated */
	bool recovers;
};

static int add_module(struct submodule_search *search, const char *path, struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(search->modules, search->capacity, search->count + 1, err);
	struct module module = { 0 };

	if (!rc)
		rc = repo_open(&module.repo, path, err);
	if (!rc)
		rc = repo_maps(&module.maps, module.repo, err);
	if (!rc)
		rc = map_set_check(module.maps, err);
	if (rc) {
		repo_free(module.repo);
		return rc;
	}
	module.reader.odb = module.repo->odb;
	search->modules[search->count++] = module;
	return 0;
}

/* Only padded gitlinks lead git into a submodule that is left on another hash. */
static bool is_to_be_padded(const struct convert_options *options, const char *module)
{
	return options->pad_missing && string_list_contains(&options->left_submodules, module);
}

/* Nobody asked for these, so one that does not open is worth only a warning. */
static int add_modules_of(struct submodule_search *search, const char *common_dir,
			  struct vcs_error *err)
{
	struct string_list paths = { 0 };
	struct vcs_error failure;
	int rc = modules_list_all(&paths, common_dir, err);

	for (size_t i = 0; !rc && i < paths.count; i++) {
		if (is_to_be_padded(search->outer->input.options, paths.items[i]))
			continue;
		rc = add_module(search, paths.items[i], &failure);
		if (rc == VCS_ENOMEM)
			rc = error_no_memory(err);
		else if (rc)
			rc = report_warn(search->outer->report, err, "passing over a submodule: %s",
					 failure.message);
	}
	string_list_release(&paths);
	return rc;
}

static int open_modules(struct submodule_search *search, struct vcs_error *err)
{
	const struct pipeline_input *input = &search->outer->input;
	const struct string_list *named = &input->options->submodules;
	int rc = 0;

	for (size_t i = 0; !rc && i < named->count; i++) {
		rc = add_module(search, named->items[i], err);
		if (rc)
			return error_wrap(err, rc, "--submodule");
		rc = add_modules_of(search, search->modules[search->count - 1].repo->common_dir,
				    err);
	}
	return rc ? rc : add_modules_of(search, search->outer->modules_of, err);
}

/* Crosses a module's table for @hash from @side; under the module's own hash there is no need. */
static bool cross(struct vcs_oid *id, const struct module *module, const struct vcs_hash *hash,
		  enum map_side side)
{
	const struct map_table *table = map_set_find(module->maps, hash);
	struct map_pair pair;

	if (module->repo->hash == hash)
		return true;
	if (!table || !map_table_find(&pair, table, side, id) || pair.flags & MAP_ABSENT)
		return false;
	*id = side == MAP_OWN ? pair.other : pair.own;
	return true;
}

/* Damage counts as absence, but a failure of this machine must not decide an id. */
static int holds_commit(bool *out, struct module *module, const struct vcs_hash *hash,
			const struct vcs_oid *id, struct vcs_error *err)
{
	struct object_info info;
	int rc = module->repo->hash == hash ? odb_read_info(&info, &module->reader, id, err) :
					      VCS_ENOTFOUND;

	*out = !rc && info.type == VCS_OBJECT_COMMIT;
	return rc == VCS_ENOMEM || rc == VCS_EIO ? rc : 0;
}

static int absorb(struct module *module, size_t other, struct vcs_error *err)
{
	for (size_t i = 0; i < module->absorbed.count; i++)
		if (module->absorbed.items[i] == other)
			return 0;
	return numbers_add(&module->absorbed, (uint32_t)other, err);
}

static int ask(struct submodule_search *search, size_t index, const struct vcs_oid *id,
	       struct vcs_error *err)
{
	struct module *module = &search->modules[index];
	uint32_t number;
	bool added;
	int rc = 0;

	if (module->waiting && module != search->current) {
		module = search->current;
		rc = absorb(module, index, err);
		index = (size_t)(module - search->modules);
	}
	if (!rc)
		rc = oid_set_add(&number, &added, &module->wanted, id, err);
	/* Asking a waiting module again would go round in a circle. */
	if (rc || number < module->tried || (module->waiting && !added))
		return rc;
	search->asked = true;
	if (search->stack.count && search->stack.items[search->stack.count - 1] == index)
		return 0;
	return numbers_add(&search->stack, (uint32_t)index, err);
}

static int search_modules(struct job *job, struct known_ids *known, const struct oid_list *unknown,
			  bool recovers, struct vcs_error *err);

/* One that recovered in turn could go back and forth between the hashes without end. */
static int find_ids_back(void *job, struct known_ids *known, const struct oid_list *unknown,
			 struct vcs_error *err)
{
	return search_modules(job, known, unknown, false, err);
}

static int keep_recovered(void *recovered, const struct map_pair *pair, struct vcs_error *err)
{
	const struct map_pair turned = { pair->other, pair->own, MAP_ABSENT };

	return pair->flags ? 0 : known_ids_add(recovered, &turned, err);
}

/*
 * Translates a module that is under the new hash back, to learn its old ids. Padding is harmless
 * here: a commit that it gives a wrong id only matches no gitlink.
 */
static int recover_old_ids(struct submodule_search *search, struct module *module,
			   struct vcs_error *err)
{
	struct convert_options options = search->options;
	struct convert_report report = { 0 };
	struct ref_list refs = { 0 };
	struct job job = { 0 };
	struct vcs_error failure;
	int rc;

	options.hash = module->recovered.from = search->known->from;
	module->recovered.to = search->known->to;
	module->is_recovered = true;
	options.pad_missing = true;
	rc = job_begin(&job, module->repo, &options, &failure);
	job.input.scratch_dir = search->outer->input.scratch_dir;
	job.input.find_ids = find_ids_back;
	if (!rc)
		rc = refs_list(&refs, module->repo, &failure);
	if (!rc)
		rc = job_add_refs(&job, &refs, &failure);
	if (!rc)
		rc = job_run(&job, &report, &failure);
	if (!rc)
		rc = pipeline_each_pair(job.pipeline, keep_recovered, &module->recovered, &failure);
	job_release(&job);
	ref_list_release(&refs);
	convert_report_release(&report);
	if (status_is_damage(rc) || rc == VCS_ECONFLICT)
		return report_warn(search->outer->report, err, "passing over the submodule %s: %s",
				   module->repo->common_dir, failure.message);
	return rc ? error_set(err, rc, "submodule %s: %s", module->repo->common_dir,
			      failure.message) :
		    0;
}

/* A module with a table has been asked already, and another pass over it would be slow. */
static int look_for_recovered(struct submodule_search *search, const struct vcs_oid *id,
			      struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < search->count; i++) {
		struct module *module = &search->modules[i];
		struct map_pair pair;

		if (module->repo->hash != search->known->to ||
		    map_set_find(module->maps, search->known->from))
			continue;
		if (!module->is_recovered)
			rc = recover_old_ids(search, module, err);
		if (!rc && known_ids_find(&pair, &module->recovered, id))
			return known_ids_add(search->known, &pair, err);
	}
	return rc;
}

/* Translates @id from the first module whose tables can, or asks the first that holds it. */
static int look_for(struct submodule_search *search, const struct vcs_oid *id,
		    struct vcs_error *err)
{
	const struct vcs_hash *from = search->known->from, *to = search->known->to;

	for (size_t i = 0; i < search->count; i++) {
		struct module *module = &search->modules[i];
		struct map_pair pair = { *id, *id, MAP_ABSENT };
		bool held;
		int rc;

		if (cross(&pair.other, module, from, MAP_OTHER) &&
		    cross(&pair.other, module, to, MAP_OWN))
			return known_ids_add(search->known, &pair, err);
		rc = holds_commit(&held, module, from, id, err);
		if (rc || held)
			return rc ? rc : ask(search, i, id, err);
	}
	return search->recovers ? look_for_recovered(search, id, err) : 0;
}

static int find_nested(void *context, struct known_ids *known, const struct oid_list *unknown,
		       struct vcs_error *err)
{
	struct submodule_search *search = context;
	const struct known_ids *found = search->known;
	struct map_pair pair;
	int rc = 0;

	for (size_t i = 0; !rc && i < unknown->count; i++) {
		if (!known_ids_find(&pair, found, &unknown->ids[i]))
			rc = look_for(search, &unknown->ids[i], err);
		if (!rc && known_ids_find(&pair, found, &unknown->ids[i]))
			rc = known_ids_add(known, &pair, err);
	}
	return !rc && search->asked ? VCS_ECHOICE : rc;
}

static int warn_of_absent(struct submodule_search *search, const struct module *module,
			  const struct report_items *absent, const char *fate,
			  struct vcs_error *err)
{
	if (!absent->count)
		return 0;
	return report_warn(search->outer->report, err,
			   "the submodule %s itself names absent commits (%zu, such as %s), %s",
			   module->repo->common_dir, absent->count,
			   oid_hex(&absent->items[0].id, module->repo->hash).text, fate);
}

static int take_ids(struct submodule_search *search, const struct module *module,
		    const struct job *job, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < job->input.root_count; i++) {
		struct map_pair pair = { .own = module->wanted.list.ids[module->tried + i],
					 .flags = MAP_ABSENT };

		if (pipeline_new_id(&pair.other, job->pipeline, &pair.own))
			rc = known_ids_add(search->known, &pair, err);
	}
	return rc;
}

/* As an entry of GIT_ALTERNATE_OBJECT_DIRECTORIES, where a colon needs quotes. */
static void append_store(struct buffer *list, const char *path)
{
	buffer_append_string(list, list->size ? ":\"" : "\"");
	for (; *path; path++)
		if (*path == '"' || *path == '\\' || *path == '\n')
			buffer_printf(list, "\\%03o", (unsigned)*path);
		else
			buffer_append_byte(list, (uint8_t)*path);
	buffer_append_byte(list, '"');
}

static int open_absorbed(struct module *module, const struct module *modules, struct vcs_error *err)
{
	struct vcs_repo *repo = module->repo;
	struct buffer list = { 0 };
	struct odb *odb;
	int rc;

	for (size_t i = 0; i < module->absorbed.count; i++) {
		const struct odb *other = modules[module->absorbed.items[i]].repo->odb;

		append_store(&list, odb_store_path(other, 0));
	}
	rc = buffer_check(&list, err);
	if (!rc)
		rc = odb_open_borrowing(&odb, odb_store_path(repo->odb, 0),
					(struct extra_alternates){ buffer_string(&list), "." },
					repo->hash, err);
	if (!rc) {
		odb_reader_release(&module->reader);
		odb_free(repo->odb);
		repo->odb = odb;
		module->reader = (struct odb_reader){ .odb = odb };
	}
	buffer_release(&list);
	return rc;
}

static int translate(struct submodule_search *search, struct module *module, struct vcs_error *err)
{
	struct convert_report report = { 0 };
	struct job job = { 0 };
	int rc = module->absorbed.count ? open_absorbed(module, search->modules, err) : 0;

	if (!rc)
		rc = job_begin(&job, module->repo, &search->options, err);
	for (size_t i = 0; !rc && i < module->absorbed.count; i++)
		rc = shallow_read(&job.shallow, search->modules[module->absorbed.items[i]].repo,
				  err);
	search->current = module;
	job.input.reachable_only = true;
	job.input.scratch_dir = search->outer->input.scratch_dir;
	job.input.find_ids = find_nested;
	job.input.context = search;
	search->asked = false;
	for (size_t i = module->tried; !rc && i < module->wanted.list.count; i++)
		rc = job_add_root(
			&job,
			(struct pipeline_root){ module->wanted.list.ids[i], .label = "a gitlink" },
			err);
	module->waiting = true;
	if (!rc)
		rc = job_run(&job, &report, err);
	if (!rc)
		rc = take_ids(search, module, &job, err);
	if (!rc)
		rc = warn_of_absent(search, module, &report.padded, "whose ids are padded", err);
	if (rc == VCS_ECHOICE)
		rc = warn_of_absent(search, module, &report.unnamed,
				    "so its own cannot be translated", err);
	if (!search->asked) {
		module->tried = module->wanted.list.count;
		module->waiting = false;
	}
	job_release(&job);
	convert_report_release(&report);
	return rc ? error_wrap(err, rc, "submodule %s", module->repo->common_dir) : 0;
}

static int search_modules(struct job *job, struct known_ids *known, const struct oid_list *unknown,
			  bool recovers, struct vcs_error *err)
{
	struct submodule_search search = { .outer = job, .known = known, .recovers = recovers };
	int rc = open_modules(&search, err);

	/* What the map files say is in @known already. */
	search.options = *search.outer->input.options;
	search.options.map_files = (struct string_list){ 0 };
	for (size_t i = 0; !rc && i < unknown->count; i++)
		rc = look_for(&search, &unknown->ids[i], err);
	while (!rc && search.stack.count) {
		struct module *module = &search.modules[search.stack.items[search.stack.count - 1]];

		if (module->tried == module->wanted.list.count)
			search.stack.count--;
		else
			rc = translate(&search, module, err);
	}
	for (size_t i = 0; i < search.count; i++) {
		odb_reader_release(&search.modules[i].reader);
		oid_set_release(&search.modules[i].wanted);
		free(search.modules[i].absorbed.items);
		known_ids_release(&search.modules[i].recovered);
		repo_free(search.modules[i].repo);
	}
	free(search.modules);
	free(search.stack.items);
	return rc;
}

int submodule_find_ids(void *job, struct known_ids *known, const struct oid_list *unknown,
		       struct vcs_error *err)
{
	const struct job *outer = job;
	int rc = search_modules(job, known, unknown, true, err);

	return rc ? rc : published_find_ids(outer->input.source, known, unknown, err);
}
