/*
 * A few objects are derived one by one. For many, the pipeline is faster, though it looks at the
 * whole store. Either way a table that has an object's pair has those of all that it reaches.
 */

#include <stdlib.h>

#include "objects/bridge/view/backlog.h"
#include "objects/bridge/view/siblings.h"
#include "objects/bridge/view/state.h"
#include "objects/convert/tables/published.h"
#include "objects/convert/tables/recompute.h"
#include "objects/map/derive.h"
#include "objects/repo/shallow.h"

/* One by one goes up to this many objects, plus this part of those in packs. */
#define FEW_OBJECTS 2000
#define PACKED_PER_DERIVED 32

enum tolerance {
	TOLERATE_NOTHING,
	TOLERATE_UNNAMED, /* tips that are absent, or depend on an absent commit with no id */
	TOLERATE_DAMAGE,  /* those, and tips that reach a damaged or missing object */
};

/* Some tips that have no ids, and where to read them. */
struct derivation {
	struct bridge *bridge;
	struct vcs_repo *source;
	bool lasting; /* the pairs are for the repository's table, and build on no other */
	enum tolerance tolerance;
	struct oid_list tips;
};

static const struct map_table *table_of(const struct derivation *self)
{
	return bridge_table(self->bridge, self->lasting ? self->bridge->repo : self->bridge->view);
}

static int store_pairs(const struct derivation *self, const struct map_batch *batch,
		       struct vcs_error *err)
{
	struct bridge *bridge = self->bridge;
	const unsigned threads = bridge->options.threads;
	int rc = 0;

	if (!batch->count)
		return 0;
	if (self->lasting) {
		rc = map_write(bridge->repo->common_dir, &bridge->repo->sharing, batch, threads,
			       err);
		bridge->state->read_only = rc == VCS_EIO;
	}
	if (!self->lasting || bridge->state->read_only) {
		rc = bridge_open_scratch(bridge, err);
		if (!rc)
			rc = map_write(bridge->view->common_dir, &bridge->view->sharing, batch,
				       threads, err);
	}
	return rc ? rc : bridge_reopen_tables(bridge, err);
}

static int report_obstacle(const struct bridge *bridge, const struct vcs_oid *obstacle,
			   struct vcs_error *err)
{
	return error_set(
		err, VCS_ECHOICE,
		"the commit %s, of a submodule or beyond a shallow boundary, is absent and has no %s id; %sset vcs.map to a file from `vcs map export` in a repository that has it, or vcs.missing to pad",
		oid_hex(obstacle, bridge->repo->hash).text, bridge->other->name,
		bridge->root.dir ? "push it to the submodule on this server, or " : "");
}

static int note_blocked(struct bridge_state *state, const struct vcs_oid *tip,
			const struct vcs_oid *obstacle, struct vcs_error *err)
{
	int rc = oid_list_add(&state->obstacles, obstacle, err);

	if (!rc)
		rc = oid_set_add(NULL, NULL, &state->blocked, tip, err);
	state->obstacles.count = state->blocked.list.count;
	return rc;
}

int bridge_explain_blocked(const struct bridge *bridge, const struct vcs_oid *tip,
			   struct vcs_error *err)
{
	const struct bridge_state *state = bridge->state;
	uint32_t number = oid_set_find(&state->blocked, tip);

	return number == OID_SET_ABSENT ?
		       0 :
		       report_obstacle(bridge, &state->obstacles.ids[number], err);
}

/*
 * Anyone may have pushed a bad published table, and that must not stop a server. Only where there
 * is no table yet is too much at stake to go on without it.
 */
static bool passes_over_published(int rc, const struct bridge *bridge, const struct vcs_error *err)
{
	if (!rc || !bridge_table(bridge, bridge->repo) || !published_is_blamed(err))
		return false;
	bridge_warn(bridge, "%s", err->message);
	return true;
}

static int find_absent(struct known_ids *known, struct job *job, const struct derivation *self,
		       const struct oid_list *unknown, struct vcs_error *err)
{
	const struct gitlink_query query = { job, unknown, self->source->odb, &self->tips };

	return bridge_find_gitlinks(known, self->bridge, &query, err);
}

/* Searches the real repository's submodules, whatever the source of @job is. */
static int find_in_submodules(struct job *job, const struct derivation *self,
			      const struct oid_list *unknown, struct vcs_error *err)
{
	struct bridge *bridge = self->bridge;
	struct convert_report report = { 0 };
	int rc;

	job->report = &report;
	rc = unknown->count ? find_absent(&job->known, job, self, unknown, err) : 0;
	job->report = NULL;
	bridge_pass_on_warnings(bridge, &report);
	convert_report_release(&report);
	return passes_over_published(rc, bridge, err) ? 0 : rc;
}

/* From vcs.map, then from submodules, then by padding, as in a conversion. */
static int name_absent(struct deriver *deriver, const struct derivation *self,
		       const struct oid_list *absent, struct vcs_error *err)
{
	struct bridge *bridge = self->bridge;
	struct oid_list unknown = { 0 };
	struct job job = { 0 };
	struct map_pair pair;
	int rc = job_begin(&job, bridge->repo, &bridge->options, err);

	job.known.table = bridge_table(bridge, bridge->view);
	for (size_t i = 0; !rc && i < absent->count; i++)
		if (!known_ids_find(&pair, &job.known, &absent->ids[i]))
			rc = oid_list_add(&unknown, &absent->ids[i], err);
	if (!rc)
		rc = find_in_submodules(&job, self, &unknown, err);
	for (size_t i = 0; !rc && i < absent->count; i++) {
		const struct vcs_oid *id = &absent->ids[i];

		pair = (struct map_pair){ *id, oid_padded(id, bridge->other), MAP_PADDED };
		if (!known_ids_find(&pair, &job.known, id) && !bridge->options.pad_missing)
			continue;
		pair.flags |= MAP_ABSENT;
		rc = derive_assume(deriver, &pair, err);
	}
	job_release(&job);
	free(unknown.ids);
	return rc;
}

static bool is_tolerated_damage(const struct derivation *self, int rc)
{
	return self->tolerance == TOLERATE_DAMAGE && (rc == VCS_ECORRUPT || rc == VCS_ENOTFOUND);
}

static int derive_tips(const struct derivation *self, struct deriver *deriver,
		       struct vcs_error *err)
{
	struct map_batch batch;
	struct vcs_oid id;
	int rc = 0;

	for (size_t i = 0; !rc && i < self->tips.count; i++) {
		const struct vcs_oid *tip = &self->tips.ids[i];

		rc = derive_id(&id, deriver, tip, err);
		if (rc == VCS_ECHOICE && derive_obstacle(&id, deriver, tip))
			rc = self->tolerance == TOLERATE_NOTHING ?
				     report_obstacle(self->bridge, &id, err) :
				     note_blocked(self->bridge->state, tip, &id, err);
		else if (is_tolerated_damage(self, rc))
			rc = 0;
	}
	batch = derive_batch(deriver);
	return rc ? rc : store_pairs(self, &batch, err);
}

/* Does nothing but clear *@done if more than @limit objects have no ids. */
static int derive_one_by_one(bool *done, const struct derivation *self, size_t limit,
			     struct vcs_error *err)
{
	struct odb_reader reader = { .odb = self->source->odb };
	struct oid_set shallow = { 0 };
	struct backlog backlog = { &reader, table_of(self), &shallow, .limit = limit };
	struct deriver deriver = { .own = self->source->hash,
				   .other = self->bridge->other,
				   .table = backlog.table,
				   .shallow = &shallow,
				   .source = derive_source_of(&reader),
				   .keep_going = true };
	int rc = shallow_read(&shallow, self->source, err);

	if (!rc)
		rc = backlog_measure(&backlog, &self->tips, err);
	*done = !backlog.too_many;
	if (!rc && *done && backlog.absent.count)
		rc = name_absent(&deriver, self, &backlog.absent, err);
	backlog_release(&backlog);
	if (!rc && *done)
		rc = derive_tips(self, &deriver, err);
	deriver_release(&deriver);
	oid_set_release(&shallow);
	odb_reader_release(&reader);
	return rc;
}

struct bulk_derivation {
	const struct derivation *derivation;
	struct recomputation run;
};

/*
 * The pipeline takes a commit that no root reaches for absent. If it is stored after all, it must
 * not be padded, so that is left to derive_one_by_one().
 */
static int find_unless_stored(void *context, struct known_ids *known,
			      const struct oid_list *unknown, struct vcs_error *err)
{
	struct bulk_derivation *bulk = context;
	struct job *job = &bulk->run.job;

	for (size_t i = 0; i < unknown->count; i++)
		if (!odb_exists(job->input.source->odb, &unknown->ids[i], NULL))
			return error_set(err, VCS_ECHOICE, "%s is stored, but not reached",
					 oid_hex(&unknown->ids[i], known->from).text);
	return find_absent(known, job, bulk->derivation, unknown, err);
}

static int run_pipeline(struct bulk_derivation *bulk, struct convert_report *report,
			struct vcs_error *err)
{
	const struct derivation *self = bulk->derivation;
	struct recomputation *run = &bulk->run;
	struct job *job = &run->job;
	int rc = job_begin(job, self->source, &self->bridge->options, err);

	report->from = run->additions.batch.own_hash = self->source->hash;
	report->to = run->additions.batch.other_hash = self->bridge->other;
	job->known.table = table_of(self);
	job->input.reachable_only = true;
	job->input.find_ids = find_unless_stored;
	job->input.context = bulk;
	for (size_t i = 0; !rc && i < self->tips.count; i++)
		rc = job_add_root(
			job, (struct pipeline_root){ self->tips.ids[i], .label = "a ref" }, err);
	if (!rc)
		rc = recompute_run(run, report, err);
	if (!rc)
		rc = pipeline_each_pair(job->pipeline, recompute_offer, run, err);
	/* Sorting the pairs needs the memory. */
	pipeline_free(job->pipeline);
	job->pipeline = NULL;
	return rc;
}

/* The pipeline translates all or nothing: *@done is false where some tips may still get ids. */
static int derive_in_bulk(bool *done, const struct derivation *self, struct vcs_error *err)
{
	struct convert_report report = { 0 };
	struct bulk_derivation bulk = { .derivation = self };
	int rc = run_pipeline(&bulk, &report, err);

	*done = rc == VCS_ECHOICE ? report.unnamed.count && self->tolerance == TOLERATE_NOTHING :
				    !is_tolerated_damage(self, rc);
	if (passes_over_published(rc, self->bridge, err))
		*done = false;
	if (!*done)
		rc = 0;
	else if (rc == VCS_ECHOICE)
		rc = report_obstacle(self->bridge, &report.unnamed.items[0].id, err);
	else if (!rc)
		rc = store_pairs(self, &bulk.run.additions.batch, err);
	if (*done)
		bridge_pass_on_warnings(self->bridge, &report);
	recompute_release(&bulk.run);
	convert_report_release(&report);
	return rc;
}

static int one_by_one_limit(size_t *out, const struct derivation *self, struct vcs_error *err)
{
	struct odb_pack *packs = NULL;
	size_t count = 0;
	int rc = table_of(self) ?
			 odb_list_packs(&packs, &count, self->source->odb, NULL, NULL, err) :
			 0;

	*out = FEW_OBJECTS;
	for (size_t i = 0; i < count; i++)
		*out += packs[i].pack->count / PACKED_PER_DERIVED;
	free(packs);
	return rc;
}

/* Only the pipeline takes them in. */
static bool awaits_originals(const struct derivation *self)
{
	bool pending;

	/* It also tells what is wrong with them. */
	return published_has_originals(&pending, self->source, self->bridge->other, table_of(self),
				       NULL) ||
	       pending;
}

/* Takes those of @tips that have no id yet. */
static int derive_from(struct derivation self, const struct oid_list *tips, struct vcs_error *err)
{
	struct vcs_oid other;
	bool done = false;
	size_t limit;
	int rc = 0;

	for (size_t i = 0; !rc && i < tips->count; i++) {
		const struct vcs_oid *tip = &tips->ids[i];

		if (oid_is_zero(tip) || bridge_other_id(&other, self.bridge, tip))
			continue;
		rc = odb_exists(self.source->odb, tip, err);
		if (!rc)
			rc = oid_list_add(&self.tips, tip, err);
		else if (rc == VCS_ENOTFOUND && self.tolerance != TOLERATE_NOTHING)
			rc = 0;
	}
	done = !self.tips.count;
	if (!rc && !done)
		rc = one_by_one_limit(&limit, &self, err);
	if (!rc && !done && !awaits_originals(&self))
		rc = derive_one_by_one(&done, &self, limit, err);
	if (!rc && !done)
		rc = derive_in_bulk(&done, &self, err);
	if (!rc && !done)
		rc = derive_one_by_one(&done, &self, SIZE_MAX, err);
	free(self.tips.ids);
	return rc;
}

/* Comparing tables costs more than deriving a few objects that need nobody's word. */
static int consult_lenders(struct bridge *bridge, const struct oid_list *tips,
			   struct vcs_error *err)
{
	const struct oid_set no_commits = { 0 };
	struct odb_reader reader = { .odb = bridge->view->odb };
	struct backlog backlog = { &reader, bridge_table(bridge, bridge->view), &no_commits,
				   .limit = FEW_OBJECTS };
	const bool has_table = bridge_table(bridge, bridge->repo);
	int rc = has_table ? backlog_measure(&backlog, tips, err) : 0;

	if (!rc && (!has_table || backlog.too_many || backlog.absent.count))
		rc = bridge_take_lent_tables(bridge, err);
	backlog_release(&backlog);
	odb_reader_release(&reader);
	return rc;
}

static int derive(struct bridge *bridge, const struct oid_list *tips, enum tolerance tolerance,
		  struct vcs_error *err)
{
	const struct bridge_state *state = bridge->state;
	const bool may_borrow = odb_store_count(bridge->repo->odb) > 1 && !state->asked_lenders;
	int rc = may_borrow ? consult_lenders(bridge, tips, err) : 0;
	const bool has_scratch = state->scratch;
	const struct derivation real = { bridge, bridge->repo, !state->read_only,
					 .tolerance = has_scratch ? TOLERATE_DAMAGE : tolerance };

	if (!rc)
		rc = derive_from(real, tips, err);
	/* The scratch repository may have the ids, or even the objects, that the real one lacks. */
	if (rc || !has_scratch)
		return rc;
	return derive_from((struct derivation){ bridge, bridge->view, .tolerance = tolerance },
			   tips, err);
}

int bridge_derive(struct bridge *bridge, const struct oid_list *tips, bool lenient,
		  struct vcs_error *err)
{
	return derive(bridge, tips, lenient ? TOLERATE_UNNAMED : TOLERATE_NOTHING, err);
}

int bridge_try_derive(struct bridge *bridge, const struct oid_list *tips, struct vcs_error *err)
{
	return derive(bridge, tips, TOLERATE_DAMAGE, err);
}

static int ignore_damage(UNUSED void *context, UNUSED const char *name,
			 UNUSED const struct vcs_error *damage, UNUSED struct vcs_error *err)
{
	return 0;
}

int bridge_derive_refs(struct bridge *bridge, struct vcs_error *err)
{
	struct ref_list refs = { 0 };
	struct oid_list tips = { 0 };
	struct vcs_oid head;
	int rc;

	if (bridge->state->refs_derived)
		return 0;
	rc = refs_list_lenient(&refs, bridge->repo, ignore_damage, NULL, err);
	if (!rc)
		rc = bridge_crossing_tips(&tips, bridge, refs.refs, refs.count, err);
	if (!rc && !refs_resolve(&head, bridge->repo, "HEAD", NULL))
		rc = oid_list_add(&tips, &head, err);
	if (!rc)
		rc = bridge_try_derive(bridge, &tips, err);
	bridge->state->refs_derived = !rc;
	ref_list_release(&refs);
	free(tips.ids);
	return rc;
}
