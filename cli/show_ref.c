#include "cli/support/command.h"
#include "cli/support/output.h"
#include "cli/support/view.h"
#include "objects/repo/refs/refs.h"

static struct {
	const struct vcs_hash *as;
	bool head;
	bool branches;
	bool tags;
	bool dereference;
	bool only_ids;
	bool verify;
	bool quiet;
} opts;

static const struct option options[] = {
	{ 0, "as", OPTION_FORMAT, .hash = &opts.as,
	  .help = "print ids under ALG, which needs a table" },
	{ 0, "head", OPTION_FLAG, .flag = &opts.head, .help = "show HEAD too" },
	{ 0, "branches", OPTION_FLAG, .flag = &opts.branches, .alias = "heads",
	  .help = "show only branches" },
	{ 0, "tags", OPTION_FLAG, .flag = &opts.tags, .help = "show only tags" },
	{ 'd', "dereference", OPTION_FLAG, .flag = &opts.dereference,
	  .help = "also show what each tag finally names" },
	{ 's', "hash", OPTION_FLAG, .flag = &opts.only_ids, .help = "show only ids" },
	{ 0, "verify", OPTION_FLAG, .flag = &opts.verify,
	  .help = "take full names, which must exist" },
	{ 'q', "quiet", OPTION_FLAG, .flag = &opts.quiet, .help = "only set the exit status" },
	{ 0 },
};

static int show(struct view *view, const char *name, const struct vcs_oid *id,
		struct vcs_error *err)
{
	struct vcs_oid peeled = *id, shown;
	int rc = odb_exists(view->repo->odb, id, err);

	if (rc || opts.quiet)
		return rc ? error_wrap(err, rc, "%s", name) : 0;
	rc = view_id(&shown, view, id, err);
	if (!rc)
		output_line("%s%s%s", oid_hex(&shown, view->hash).text, opts.only_ids ? "" : " ",
			    opts.only_ids ? "" : name);
	if (!rc && opts.dereference)
		rc = revision_peel(&peeled, &view->parser, VCS_OBJECT_NONE, err);
	if (rc || oid_equal(&peeled, id))
		return rc ? rc : output_check(err);
	rc = view_id(&shown, view, &peeled, err);
	if (!rc)
		output_line("%s %s^{}", oid_hex(&shown, view->hash).text, name);
	return rc;
}

static int verify(struct view *view, const char *name, struct vcs_error *err)
{
	struct vcs_oid id;
	int rc = refs_resolve(&id, view->repo, name, err);

	if (rc == VCS_ENOTFOUND)
		return opts.quiet ? STATUS_NO : error_set(err, rc, "'%s' - not a valid ref", name);
	return rc ? rc : show(view, name, &id, err);
}

/* A pattern matches whole components at the end of a name. */
static bool is_wanted(const char *name, const struct arguments *args)
{
	if ((opts.branches || opts.tags) &&
	    !(opts.branches && string_starts_with(name, "refs/heads/")) &&
	    !(opts.tags && string_starts_with(name, "refs/tags/")))
		return false;
	for (size_t i = 0; i < args->count; i++) {
		const char *pattern = args->operands[i];
		size_t before = strlen(name) - strlen(pattern);

		if (string_ends_with(name, pattern) && (!before || name[before - 1] == '/'))
			return true;
	}
	return !args->count;
}

/* A symbolic ref that leads nowhere is passed over. */
static int show_resolved(bool *found, struct view *view, const char *name, struct vcs_error *err)
{
	struct vcs_oid id;
	int rc = refs_resolve(&id, view->repo, name, err);

	if (rc)
		return rc == VCS_ENOTFOUND ? 0 : rc;
	*found = true;
	return show(view, name, &id, err);
}

static int list(struct view *view, const struct arguments *args, struct vcs_error *err)
{
	struct ref_list refs = { 0 };
	bool found = false;
	int rc = opts.head ? show_resolved(&found, view, "HEAD", err) : 0;

	if (!rc)
		rc = refs_list(&refs, view->repo, err);
	for (size_t i = 0; !rc && i < refs.count; i++) {
		const struct ref *ref = &refs.refs[i];

		if (!is_wanted(ref->name, args))
			continue;
		found = found || !ref->target;
		rc = ref->target ? show_resolved(&found, view, ref->name, err) :
				   show(view, ref->name, &ref->id, err);
	}
	ref_list_release(&refs);
	return rc || found ? rc : STATUS_NO;
}

static int run(const struct arguments *args, struct vcs_error *err)
{
	struct view view = { 0 };
	int rc = opts.verify && !args->count ? usage_error(err, "--verify needs a ref") :
					       view_open(&view, opts.as, err);

	if (!rc && !opts.verify)
		rc = list(&view, args, err);
	for (size_t i = 0; !rc && opts.verify && i < args->count; i++)
		rc = verify(&view, args->operands[i], err);
	view_release(&view);
	return rc;
}

const struct command show_ref_command = {
	.name = "show-ref",
	.topic = TOPIC_PLUMBING,
	.summary = "List refs and their ids",
	.usage = "[--head] [--branches] [--tags] [-d] [-s] [PATTERN...]\n"
		 "--verify [-q] [-d] [-s] REF...",
	.description =
		"Lists refs as git does. A PATTERN matches whole components at the end of a name.\n"
		"The exit status is 1 if nothing matches.",
	.examples = "vcs show-ref --tags -d\n"
		    "vcs show-ref --verify -q refs/heads/main",
	.options = options,
	.operands = OPTION_REVISION,
	.max_operands = ANY_NUMBER,
	.run = run,
};
