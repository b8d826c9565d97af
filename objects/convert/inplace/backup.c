#include "objects/convert/inplace/backup.h"

#include <stdlib.h>

#include "objects/convert/inplace/summary.h"
#include "objects/convert/refs/rekey.h"
#include "objects/fsck/fsck.h"

/* Far more than a run of conversions leaves; the live repository's ids are not checked. */
#define MAX_REKEYINGS 1000

struct backup_check {
	const struct convert_options *options;
	struct convert_report *report;
	struct vcs_repo *live;
	struct vcs_repo *old;
	const struct map_table *table; /* from @live to @old; NULL if it is lost */
	struct string_list summary;    /* likewise empty */
	struct inventory objects;      /* of @old */
};

static int refuse(const struct backup_check *check, const char *cause, const char *other_way,
		  struct vcs_error *err)
{
	return error_set(
		err, VCS_ECORRUPT,
		"the backup %s is damaged, so nothing was changed. `vcs convert --hash=%s --in-place` goes back without it%s. The damage: %s",
		check->old->common_dir, check->old->hash->name, other_way, cause);
}

/* If not, it was already missing or corrupt, and the conversion left it out. */
static bool was_converted(const struct backup_check *check, const struct vcs_oid *id)
{
	struct map_pair pair;

	return !check->table ||
	       (map_table_find(&pair, check->table, MAP_OTHER, id) && !(pair.flags & MAP_ABSENT));
}

static bool names_object(struct vcs_oid *out, const char *message, const struct vcs_hash *hash)
{
	struct span in = span_of_string(message);

	return cursor_skip_prefix(&in, "object ") && cursor_take_oid(out, &in, hash);
}

/* Refs are judged by the summary where possible: fsck cannot tell a lost one, or an old fault. */
static bool can_follow_summary(const struct backup_check *check)
{
	return check->table && check->summary.count;
}

static int refuse_loss(const struct backup_check *check, const struct fsck_finding *finding,
		       struct vcs_error *err)
{
	const struct vcs_hash *hash = check->old->hash;
	struct vcs_error cause;
	struct vcs_oid id;

	if (finding->kind == FSCK_MISSING && was_converted(check, &finding->object.id)) {
		error_write(&cause, VCS_ECORRUPT, "object %s is missing",
			    oid_hex(&finding->object.id, hash).text);
		return refuse(check, cause.message, "", err);
	}
	if ((finding->kind == FSCK_REF && !can_follow_summary(check)) ||
	    (finding->kind == FSCK_DAMAGE && names_object(&id, finding->message, hash) &&
	     was_converted(check, &id)))
		return refuse(check, finding->message, "", err);
	return 0;
}

/* *@file_damage, for free(), is the first that is not about one object. */
static int check_objects(char **file_damage, const struct backup_check *check,
			 struct vcs_error *err)
{
	const struct fsck_options options = { .threads = check->options->threads,
					      .progress = check->options->progress,
					      .skip_reflogs = !can_follow_summary(check) };
	struct config *config = check->old->config, no_config = { 0 };
	struct fsck_report found = { 0 };
	struct vcs_oid id;
	int rc;

	/* fsck.skipList may name a file that is gone, or that has new ids by now. */
	check->old->config = &no_config;
	rc = fsck_run(&found, check->old, &options, err);
	check->old->config = config;
	for (size_t i = 0; !rc && i < found.count; i++) {
		struct fsck_finding *finding = &found.findings[i];

		if (finding->severity != SEVERITY_ERROR)
			continue;
		rc = refuse_loss(check, finding, err);
		if (!*file_damage && finding->kind == FSCK_DAMAGE &&
		    !names_object(&id, finding->message, check->old->hash)) {
			*file_damage = finding->message;
			finding->message = NULL;
		}
	}
	fsck_report_release(&found);
	return rc;
}

/* Steps down from the commits that conversions put on a notes ref, or take off it. */
static int skip_rekeyings(struct vcs_oid *id, const struct vcs_repo *repo, struct vcs_error *err)
{
	struct odb_reader reader = { .odb = repo->odb };
	struct buffer body = { 0 };
	struct commit_fields commit;
	enum vcs_object_type type;
	int rc = 0;

	for (size_t steps = 0; !rc && steps < MAX_REKEYINGS; steps++) {
		rc = odb_read(&body, &type, &reader, id, err);
		if (rc || type != VCS_OBJECT_COMMIT ||
		    commit_parse(&commit, buffer_span(&body), repo->hash, NULL) ||
		    !cursor_skip_prefix(&commit.message, REKEY_MESSAGE_START) ||
		    !cursor_take_parent(id, &commit.parents, repo->hash))
			break;
	}
	buffer_release(&body);
	odb_reader_release(&reader);
	return rc;
}

/* What a conversion leaves unchanged of a fact about a ref, a reflog or an index. */
struct invariant {
	struct span subject;
	struct span target; /* of a symbolic ref */
	bool has_id;
	struct vcs_oid id;
};

/* A replace ref is named after an id. */
static struct span before_replaced_id(struct span name)
{
	const uint8_t *found = memmem(name.data, name.size, REPLACE_PREFIX, strlen(REPLACE_PREFIX));

	return found ? span_of(name.data, (size_t)(found - name.data) + strlen(REPLACE_PREFIX)) :
		       name;
}

static int extract(struct invariant *out, const char *fact, const struct vcs_repo *repo,
		   struct vcs_error *err)
{
	struct span value = span_of_string(fact + 1), subject = value;
	bool is_log = string_starts_with(fact + 1, FACT_REFLOG), is_notes;
	int rc = 0;

	cursor_take_until(&subject, &value, '\n');
	is_notes = memmem(subject.data, subject.size, NOTES_PREFIX, strlen(NOTES_PREFIX));
	*out = (struct invariant){ .subject = before_replaced_id(subject),
				   .target = span_of("", 0) };
	if (string_starts_with(fact + 1, FACT_INDEX) || (is_log && is_notes))
		return 0;
	out->has_id = cursor_take_oid(&out->id, &value, repo->hash);
	if (!out->has_id)
		out->target = before_replaced_id(value);
	else if (is_notes)
		rc = skip_rekeyings(&out->id, repo, err);
	out->has_id &= !rc;
	return status_is_damage(rc) ? 0 : rc;
}

static char *spell(const struct invariant *invariant, const struct vcs_hash *hash)
{
	return string_format("%.*s\n%.*s%s", (int)invariant->subject.size, invariant->subject.data,
			     (int)invariant->target.size, invariant->target.data,
			     invariant->has_id ? oid_hex(&invariant->id, hash).text : "");
}

/* Each with its id and without, for a fact whose id has no translation. */
static int list_held(struct string_list *out, const struct backup_check *check,
		     struct vcs_error *err)
{
	struct string_list facts = { 0 };
	struct vcs_error cause;
	int rc = summary_list_state(&facts, check->old, &cause);

	if (rc)
		rc = status_is_damage(rc) ? refuse(check, cause.message, "", err) :
					    error_set(err, rc, "%s", cause.message);
	for (size_t i = 0; !rc && i < facts.count; i++) {
		struct invariant invariant;

		rc = extract(&invariant, facts.items[i], check->old, err);
		if (!rc && invariant.has_id)
			rc = string_list_adopt(out, spell(&invariant, check->old->hash), err);
		invariant.has_id = false;
		if (!rc)
			rc = string_list_adopt(out, spell(&invariant, check->old->hash), err);
	}
	string_list_sort(out);
	string_list_release(&facts);
	return rc;
}

static int compare_text(const void *text, const void *item)
{
	return strcmp(text, *(char *const *)item);
}

static int check_fact(const struct backup_check *check, const char *fact,
		      const struct string_list *held, struct vcs_error *err)
{
	int size = (int)strcspn(fact + 1, "\n");
	struct map_pair pair = { 0 };
	struct invariant invariant;
	struct vcs_error cause = { 0 };
	char *wanted;
	int rc = extract(&invariant, fact, check->live, err);

	if (rc)
		return rc;
	invariant.has_id = invariant.has_id && check->table &&
			   map_table_find(&pair, check->table, MAP_OWN, &invariant.id);
	invariant.id = pair.other;
	wanted = spell(&invariant, check->old->hash);
	if (!wanted)
		return error_no_memory(err);
	if (!held->count ||
	    !bsearch(wanted, held->items, held->count, sizeof(char *), compare_text))
		error_write(&cause, VCS_ECORRUPT, "%.*s is gone or has changed", size, fact + 1);
	else if (invariant.has_id && !(pair.flags & MAP_ABSENT) &&
		 !summary_holds(&check->objects, &invariant.id))
		error_write(&cause, VCS_ECORRUPT, "object %s, which %.*s names, is missing",
			    oid_hex(&invariant.id, check->old->hash).text, size, fact + 1);
	free(wanted);
	return cause.code ? refuse(check, cause.message, "", err) : 0;
}

static int check_state(const struct backup_check *check, struct vcs_error *err)
{
	struct string_list held = { 0 };
	int rc = list_held(&held, check, err);

	for (size_t i = 0; !rc && i < check->summary.count; i++)
		if (!string_starts_with(check->summary.items[i] + 1, FACT_OBJECT))
			rc = check_fact(check, check->summary.items[i], &held, err);
	string_list_release(&held);
	return rc;
}

/* fsck has reported it. */
static int ignore_damage(UNUSED void *context, UNUSED const struct vcs_error *damage,
			 UNUSED struct vcs_error *err)
{
	return 0;
}

/* --force must work when the live repository is the damaged one. */
static int unless_forced(const struct backup_check *check, int rc)
{
	return check->options->force && status_is_damage(rc) ? 0 : rc;
}

static int load(struct backup_check *check, const char *dir, struct vcs_error *err)
{
	const struct map_set *maps = NULL;
	int rc = repo_open(&check->old, dir, err);

	if (!rc)
		rc = unless_forced(check, summary_read(&check->summary, dir, err));
	if (!rc)
		rc = unless_forced(check, repo_maps(&maps, check->live, err));
	check->table = !rc && maps ? map_set_find(maps, check->old->hash) : NULL;
	return rc;
}

static int judge_file_damage(const struct backup_check *check, const char *damage,
			     struct vcs_error *err)
{
	if (!check->options->force)
		return refuse(check, damage, ", and --force undoes regardless", err);
	return report_warn_as(check->report, WARNING_URGENT, err, "the backup is damaged: %s",
			      damage);
}

int backup_check(struct convert_report *report, const char *dir, struct vcs_repo *live,
		 const struct convert_options *options, struct vcs_error *err)
{
	const struct inventory_options listing = { .threads =
							   parallel_thread_count(options->threads),
						   .on_damage = ignore_damage };
	struct backup_check check = { .options = options, .report = report, .live = live };
	char *file_damage = NULL;
	int rc = load(&check, dir, err);

	if (!rc)
		rc = check_objects(&file_damage, &check, err);
	if (!rc)
		rc = inventory_build(&check.objects, check.old->odb, &listing, err);
	if (!rc)
		rc = check_state(&check, err);
	if (!rc && file_damage)
		rc = judge_file_damage(&check, file_damage, err);
	if (!rc && !options->force)
		rc = summary_compare(live, &check.summary, &check.objects, err);
	free(file_damage);
	inventory_release(&check.objects);
	string_list_release(&check.summary);
	repo_free(check.old);
	return rc;
}
