#include <stdlib.h>

#include "cli/support/command.h"
#include "cli/support/view.h"
#include "objects/repo/refs/update.h"

static struct {
	const char *message;
	bool deletes;
	bool no_deref;
} opts;

static const struct option options[] = {
	{ 'm', NULL, OPTION_TEXT, .text = &opts.message, .value_name = "REASON",
	  .help = "for the reflog" },
	{ 'd', NULL, OPTION_FLAG, .flag = &opts.deletes, .help = "delete the ref" },
	{ 0, "no-deref", OPTION_FLAG, .flag = &opts.no_deref,
	  .help = "change a symbolic ref itself, not what it names" },
	{ 0 },
};

/* A symbolic ref that is itself to be replaced has the value that it leads to. */
static int expect_old(struct ref_update *update, struct ref *current, struct view *view,
		      const char *text, struct vcs_error *err)
{
	int rc = *text ? revision_parse(&update->old_id, &view->parser, text, err) : 0;
	struct vcs_oid resolved;

	update->check_old = !opts.deletes || !oid_is_zero(&update->old_id);
	if (!rc && !refs_read(current, view->repo, update->name, NULL) && current->target &&
	    !refs_resolve(&resolved, view->repo, update->name, NULL) &&
	    oid_equal(&resolved, &update->old_id)) {
		update->old_target = current->target;
		update->old_id = (struct vcs_oid){ { 0 } };
	}
	return rc;
}

static int update_ref(struct view *view, char *const *words, struct vcs_error *err)
{
	struct ref_update update = { .name = *words++ };
	const struct ref_transaction transaction = { &update, 1, .message = opts.message };
	struct ref current = { 0 };
	char *final_name = NULL;
	int rc = opts.no_deref ? 0 : refs_resolve_name(&final_name, view->repo, update.name, err);

	if (rc == VCS_ENOTFOUND)
		rc = 0;
	if (final_name)
		update.name = final_name;
	if (!rc && !opts.deletes)
		rc = revision_parse(&update.new_id, &view->parser, *words++, err);
	if (!rc && *words)
		rc = expect_old(&update, &current, view, *words, err);
	if (!rc)
		rc = ref_check_new_value(&view->parser.reader, update.name, &update.new_id, err);
	if (!rc)
		rc = refs_update(view->repo, &transaction, err);
	ref_release(&current);
	free(final_name);
	return rc;
}

static int run(const struct arguments *args, struct vcs_error *err)
{
	size_t required = opts.deletes ? 1 : 2;
	struct view view = { 0 };
	int rc;

	if (args->count < required || args->count > required + 1)
		return usage_error(err, opts.deletes ? "-d takes REF and perhaps OLD" :
						       "give REF, NEW and perhaps OLD");
	rc = view_open(&view, NULL, err);
	if (!rc)
		rc = update_ref(&view, args->operands, err);
	view_release(&view);
	return rc;
}

const struct command update_ref_command = {
	.name = "update-ref",
	.topic = TOPIC_PLUMBING,
	.summary = "Create, move or delete a ref",
	.usage = "[-m REASON] [--no-deref] REF NEW [OLD]\n"
		 "[-m REASON] [--no-deref] -d REF [OLD]",
	.description =
		"Changes REF under git's locks. With OLD it fails unless REF has that value; an\n"
		"empty or all-zero OLD means that REF must not exist yet.",
	.examples = "vcs update-ref refs/tags/v1.0 HEAD ''\n"
		    "vcs update-ref -d refs/heads/topic",
	.options = options,
	.operands = OPTION_REVISION,
	.max_operands = 3,
	.run = run,
};
