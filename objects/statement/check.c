/* An old id that is derived from the new objects vouches for every byte of the history below it. */

#include <stdlib.h>

#include "objects/compare/text.h"
#include "objects/map/derive.h"
#include "objects/repo/refs/pattern.h"
#include "objects/repo/refs/refs.h"
#include "objects/repo/shallow.h"
#include "objects/statement/statement.h"
#include "objects/store/checked.h"

struct statement_checker {
	struct compare_report *report;
	struct vcs_repo *repo;
	struct odb_reader reader;
	struct deriver deriver;
	struct oid_set assumed;	     /* by new id */
	struct compare_pairs claims; /* pairs to prove besides those of the refs */
};

static int assume(struct statement_checker *checker, const struct vcs_oid ids[2],
		  struct vcs_error *err)
{
	bool added;
	int rc = oid_set_add(NULL, &added, &checker->assumed, &ids[NEW], err);

	if (!rc && !added)
		return error_set(err, VCS_EINVALID, "the statement gives %s twice",
				 oid_hex(&ids[NEW], checker->repo->hash).text);
	return rc ? rc :
		    derive_assume(&checker->deriver, &(struct map_pair){ ids[NEW], ids[OLD], 0 },
				  err);
}

static int assume_absent(struct statement_checker *checker, const struct compare_pair *pair,
			 struct vcs_error *err)
{
	const struct compare_finding finding = { COMPARE_UNCHECKED, "absent",
						 .ids = { pair->ids[OLD], pair->ids[NEW] } };
	int rc = odb_exists(checker->repo->odb, &pair->ids[NEW], err);

	/* Otherwise a statement could vouch for any history by calling its tip absent. */
	if (rc != VCS_ENOTFOUND)
		return rc ? rc : compare_pairs_add(&checker->claims, pair->ids, err);
	rc = assume(checker, pair->ids, err);
	return rc ? rc :
		    compare_report_add(
			    checker->report, finding, err,
			    "an absent object, whose old id is taken from the statement");
}

/* Sets *@fits if @new is what @old must become, and adds the pairs of their links to the claims. */
static int match_original(bool *fits, struct statement_checker *checker, enum vcs_object_type type,
			  const struct compare_text texts[2], struct vcs_error *err)
{
	struct compare_verdict verdict = { 0 };
	struct oid_list links[2] = { 0 };
	struct span rest;
	bool plain;
	int rc = 0;

	for (int which = OLD; !rc && which <= NEW; which++)
		rc = compare_text_open(&links[which], &rest, &plain, type, texts[which], err);
	if (!rc)
		rc = compare_texts(&verdict, type, texts[OLD], texts[NEW], err);
	*fits = !rc && !verdict.difference[0];
	for (size_t i = 0; !rc && *fits && i < links[OLD].count; i++)
		rc = compare_pairs_add(&checker->claims,
				       (struct vcs_oid[]){ links[OLD].ids[i], links[NEW].ids[i] },
				       err);
	for (size_t i = 0; !rc && *fits && i < verdict.late.count; i++)
		rc = compare_pairs_add(&checker->claims, verdict.late.items[i].ids, err);
	free(links[OLD].ids);
	free(links[NEW].ids);
	free(verdict.late.items);
	return rc == VCS_ECORRUPT ? 0 : rc;
}

static int take_original(struct statement_checker *checker, const struct compare_original *original,
			 struct vcs_error *err)
{
	const struct vcs_hash *const *hashes = checker->report->hashes;
	struct compare_finding finding = { COMPARE_DIFFERENCE, .kind = "object" };
	struct buffer body = { 0 };
	enum vcs_object_type type;
	bool fits = false;
	int rc = odb_read_checked(&body, &type, &checker->reader, &original->new_id, err);
	const struct compare_text texts[2] = { { buffer_span(&original->body), hashes[OLD] },
					       { buffer_span(&body), hashes[NEW] } };

	finding.ids[NEW] = original->new_id;
	if (!rc && (type == VCS_OBJECT_COMMIT || type == VCS_OBJECT_TAG))
		rc = match_original(&fits, checker, type, texts, err);
	if (!rc && fits)
		rc = object_id_checked(&finding.ids[OLD], hashes[OLD], type, texts[OLD].body, err);
	if (!rc)
		rc = fits ? assume(checker, finding.ids, err) :
			    compare_report_add(checker->report, finding, err,
					       "it is not the translation of the stated original");
	buffer_release(&body);
	/* If a chosen ref needs it, that is reported there. */
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

/* Whether the new one of @ids derives to the old one. If not, that is reported. */
static int prove(bool *proved, struct statement_checker *checker, char *ref,
		 const struct vcs_oid ids[2], struct vcs_error *err)
{
	struct compare_finding finding = { COMPARE_DIFFERENCE, "missing", .ref = ref,
					   .ids = { ids[OLD], ids[NEW] } };
	struct vcs_error cause;
	struct vcs_oid derived;
	int rc = derive_id(&derived, &checker->deriver, &ids[NEW], &cause);

	*proved = !rc && oid_equal(&derived, &ids[OLD]);
	if (*proved)
		return 0;
	if (rc == VCS_ENOTFOUND)
		return compare_report_add(
			checker->report, finding, err,
			"the object is not here; check in a `git clone --mirror`, or --exclude the ref");
	if (rc == VCS_ECHOICE)
		return compare_report_add(
			checker->report, finding, err,
			"it needs a commit that is not here; if this clone is shallow, run `git fetch --unshallow`");
	finding.kind = rc ? "damaged" : "object";
	if (rc == VCS_ECORRUPT)
		return compare_report_add(checker->report, finding, err, "%s", cause.message);
	if (rc)
		return error_set(err, rc, "%s", cause.message);
	return compare_report_add(checker->report, finding, err, "its old id is in fact %s",
				  oid_hex(&derived, checker->deriver.other).text);
}

/* Refs move on after a conversion, so this is no difference. */
static int note_if_moved(struct statement_checker *checker, const struct compare_ref *stated,
			 struct vcs_error *err)
{
	const struct compare_finding finding = { COMPARE_UNCHECKED, "moved",
						 .ref = stated->names[NEW] };
	const struct vcs_oid *id =
		oid_is_zero(&stated->rekeyed) ? &stated->ids[NEW] : &stated->rekeyed;
	struct ref ref;
	int rc = refs_read(&ref, checker->repo, stated->names[NEW], err);

	if (rc == VCS_ENOTFOUND)
		rc = compare_report_add(checker->report, finding, err,
					"there is no ref of this name here");
	else if (!rc && !ref_has_value(&ref, stated->target, id))
		rc = compare_report_add(checker->report, finding, err, "it has moved since, to %s",
					ref.target ? ref.target :
						     oid_hex(&ref.id, checker->repo->hash).text);
	ref_release(&ref);
	return rc;
}

static int check_refs(size_t *count, struct statement_checker *checker,
		      const struct compare_options *options, struct vcs_error *err)
{
	const struct compare_report *report = checker->report;
	bool any = false;
	int rc = 0;

	for (size_t i = 0; !rc && i < report->ref_count; i++) {
		const struct compare_ref *ref = &report->refs[i];
		bool proved = true;

		if (!ref_patterns_choose(&options->refs, &options->excludes, ref->names[NEW]))
			continue;
		any = true;
		rc = progress_enter(options->progress, "Deriving old ids", err);
		if (!rc && !ref->target)
			rc = prove(&proved, checker, ref->names[NEW], ref->ids, err);
		if (!rc && proved)
			rc = note_if_moved(checker, ref, err);
		*count += proved && !ref->target;
	}
	if (!rc && !any)
		return error_set(
			err, VCS_EINVALID,
			"no ref of the statement is chosen; patterns are full names, as in "
			"'refs/heads/*'");
	return rc;
}

int statement_check(size_t *proved, struct compare_report *statement, struct vcs_repo *repo,
		    const struct compare_options *options, struct vcs_error *err)
{
	struct statement_checker checker = { statement, repo, .reader = { .odb = repo->odb } };
	struct oid_set shallow = { 0 };
	bool holds;
	int rc;

	*proved = 0;
	if (repo->hash != statement->hashes[NEW])
		return error_set(err, VCS_EINVALID,
				 "the statement is about a %s repository, but %s uses %s",
				 statement->hashes[NEW]->name, repo->git_dir, repo->hash->name);
	checker.deriver = (struct deriver){ .own = repo->hash,
					    .other = statement->hashes[OLD],
					    .shallow = &shallow,
					    .source = derive_source_of(&checker.reader),
					    .keep_going = true };
	rc = shallow_read(&shallow, repo, err);
	for (size_t i = 0; !rc && i < statement->absent.count; i++)
		rc = assume_absent(&checker, &statement->absent.items[i], err);
	for (size_t i = 0; !rc && i < statement->original_count; i++)
		rc = take_original(&checker, &statement->originals[i], err);
	for (size_t i = 0; !rc && i < checker.claims.count; i++)
		rc = prove(&holds, &checker, NULL, checker.claims.items[i].ids, err);
	if (!rc)
		rc = check_refs(proved, &checker, options, err);
	deriver_release(&checker.deriver);
	odb_reader_release(&checker.reader);
	oid_set_release(&checker.assumed);
	oid_set_release(&shallow);
	free(checker.claims.items);
	return rc;
}
