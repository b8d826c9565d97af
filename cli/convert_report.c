#include "cli/convert_report.h"

#include <stdio.h>

#include "cli/support/human.h"
#include "cli/support/json.h"
#include "cli/support/message.h"
#include "lib/quote.h"

/* Longer lists are cut in the summary; JSON has them whole. */
#define SHOWN_ITEMS 10
#define HOW_TO_REMOVE \
	"Once you are content, `vcs fsck` passes and no fork borrows from it, remove it with `rm -rf`."

static const char *const status_names[] = {
	[CONVERT_DONE] = "converted",
	[CONVERT_DRY_RUN] = "dry-run",
	[CONVERT_ALREADY_DONE] = "already-converted",
	[CONVERT_CHOICE_NEEDED] = "choice-needed",
	[CONVERT_UPDATED] = "updated",
	[CONVERT_UNDONE] = "undone",
};

static const char *kind_name(enum link_kind kind)
{
	if (kind == LINK_GITLINK)
		return "gitlink";
	if (kind == LINK_PARENT)
		return "shallow-parent";
	return kind == LINK_MERGETAG ? "mergetag" : "stray-header";
}

static void json_absent(struct json *json, const char *key, const struct report_items *list,
			const struct vcs_hash *hash)
{
	json_begin_array(json, key);
	for (size_t i = 0; i < list->count; i++) {
		json_begin_object(json, NULL);
		json_string(json, "id", oid_hex(&list->items[i].id, hash).text);
		json_string(json, "kind", kind_name(list->items[i].kind));
		json_string(json, "path", list->items[i].text);
		json_end_object(json);
	}
	json_end_array(json);
}

void json_strings(struct json *json, const char *key, const struct string_list *list)
{
	json_begin_array(json, key);
	for (size_t i = 0; i < list->count; i++)
		json_string(json, NULL, list->items[i]);
	json_end_array(json);
}

void json_object_lists(struct json *json, const struct convert_report *report)
{
	json_absent(json, "padded", &report->padded, report->from);
	json_absent(json, "unnamed", &report->unnamed, report->from);
	json_begin_array(json, "left_out");
	for (size_t i = 0; i < report->left_out.count; i++) {
		json_begin_object(json, NULL);
		json_string(json, "id", oid_hex(&report->left_out.items[i].id, report->from).text);
		json_string(json, "reason", report->left_out.items[i].text);
		json_end_object(json);
	}
	json_end_array(json);
	json_begin_array(json, "kept_verbatim");
	for (size_t i = 0; i < report->kept_verbatim.count; i++)
		json_string(json, NULL,
			    oid_hex(&report->kept_verbatim.items[i].id, report->from).text);
	json_end_array(json);
	json_begin_object(json, "unknown_headers");
	for (size_t i = 0; i < report->unknown_header_count; i++)
		json_uint(json, report->unknown_headers[i].name, report->unknown_headers[i].count);
	json_end_object(json);
}

void conversion_print_json(const struct conversion *conversion)
{
	const struct convert_report *report = &conversion->report->inner;
	struct json json = { 0 };

	json_begin_object(&json, NULL);
	json_string(&json, "status", status_names[report->status]);
	json_string(&json, "source", conversion->source);
	json_string(&json, "destination", conversion->destination);
	json_string(&json, "from", report->from ? report->from->name : NULL);
	json_string(&json, "to", report->to ? report->to->name : NULL);
	json_begin_object(&json, "objects");
	json_uint(&json, "total", convert_report_object_total(report));
	json_uint(&json, "commits", report->objects[VCS_OBJECT_COMMIT]);
	json_uint(&json, "trees", report->objects[VCS_OBJECT_TREE]);
	json_uint(&json, "blobs", report->objects[VCS_OBJECT_BLOB]);
	json_uint(&json, "tags", report->objects[VCS_OBJECT_TAG]);
	json_end_object(&json);
	json_uint(&json, "refs", report->refs);
	json_uint(&json, "pack_bytes", report->pack_bytes);
	if (report->status == CONVERT_DRY_RUN)
		json_uint(&json, "disk_bytes", report->disk_bytes);
	if (report->files_changed)
		json_uint(&json, "files_changed", report->files_changed);
	if (report->refs_carried_back)
		json_uint(&json, "refs_carried_back", report->refs_carried_back);
	if (conversion->mode == CONVERSION_UPDATE)
		json_uint(&json, "refs_changed", report->refs_changed);
	if (conversion->mode == CONVERSION_IN_PLACE || conversion->mode == CONVERSION_UNDO) {
		json_string(&json, "backup", report->backup);
		json_uint(&json, "backup_bytes", report->backup_bytes);
		json_strings(&json, "submodules", &report->submodules);
	}
	json_double(&json, "seconds", conversion->seconds);
	json_object_lists(&json, report);
	json_strings(&json, "left_behind", &report->left_behind);
	json_strings(&json, "warnings", &report->warnings);
	if (conversion->stats)
		stats_print_json(&json, conversion->stats);
	json_end_object(&json);
}

static void append_count(struct buffer *text, uint64_t count, const char *noun)
{
	buffer_printf(text, "%s %s%s", human_count(count).text, noun, plural(count));
}

static void append_omission(struct buffer *text, size_t count, size_t shown)
{
	if (count > shown)
		buffer_printf(text, "\n  and %s more, which --json lists",
			      human_count(count - shown).text);
}

static void append_absent(struct buffer *text, const struct report_items *list, size_t shown,
			  const struct vcs_hash *hash)
{
	for (size_t i = 0; i < MIN_OF(list->count, shown); i++) {
		const struct report_item *item = &list->items[i];

		buffer_printf(text, "\n  %s %s", oid_hex(&item->id, hash).text,
			      kind_name(item->kind));
		if (item->text) {
			buffer_append_byte(text, ' ');
			quote_path(text, span_of_string(item->text), false);
		}
	}
	append_omission(text, list->count, shown);
}

static void append_totals(struct buffer *text, const struct conversion *conversion)
{
	const struct convert_report *report = &conversion->report->inner;

	buffer_append_string(text,
			     report->status == CONVERT_DRY_RUN ? "Would convert " : "Converted ");
	append_count(text, convert_report_object_total(report), "object");
	buffer_append_string(text, " and ");
	if (conversion->mode == CONVERSION_UPDATE)
		append_count(text, report->refs_changed, "changed ref");
	else
		append_count(text, report->refs, "ref");
	buffer_printf(text, " from %s to %s", report->from->name, report->to->name);
	if (report->status != CONVERT_DRY_RUN)
		buffer_printf(text, " in %.2f s", conversion->seconds);
	for (int type = VCS_OBJECT_COMMIT; type <= VCS_OBJECT_TAG; type++) {
		buffer_append_string(text, type == VCS_OBJECT_COMMIT ? ".\n  " : ", ");
		append_count(text, report->objects[type],
			     object_type_name((enum vcs_object_type)type));
	}
	if (report->pack_bytes)
		buffer_printf(text, "; packed, %s", human_size(report->pack_bytes).text);
	if (report->refs_carried_back)
		buffer_printf(text, "\nOf those refs, %s in %s.",
			      human_count(report->refs_carried_back).text, conversion->source);
	if (report->files_changed) {
		buffer_append_string(text, "\nBesides objects and refs: ");
		append_count(text, report->files_changed, "file");
		buffer_append_byte(text, '.');
	}
	if (report->disk_bytes)
		buffer_printf(text, "\nIt would take about %s of disk.",
			      human_size(report->disk_bytes).text);
}

static void append_oddities(struct buffer *text, const struct convert_report *report)
{
	if (report->unknown_header_count)
		buffer_append_string(text,
				     "\nCommit headers that git does not know, kept as they are:");
	for (size_t i = 0; i < MIN_OF(report->unknown_header_count, SHOWN_ITEMS); i++)
		buffer_printf(text, "\n  %s (%s)", report->unknown_headers[i].name,
			      human_count(report->unknown_headers[i].count).text);
	append_omission(text, report->unknown_header_count, SHOWN_ITEMS);
	if (report->kept_verbatim.count)
		buffer_append_string(
			text,
			"\nThe table keeps the old bytes of these, which translating back would not give:");
	for (size_t i = 0; i < MIN_OF(report->kept_verbatim.count, SHOWN_ITEMS); i++)
		buffer_printf(text, "\n  %s",
			      oid_hex(&report->kept_verbatim.items[i].id, report->from).text);
	append_omission(text, report->kept_verbatim.count, SHOWN_ITEMS);
	for (size_t i = 0; i < report->left_behind.count; i++)
		buffer_printf(text, "%s%s", i ? "; " : "\nA bare copy leaves behind: ",
			      report->left_behind.items[i]);
}

static void append_nothing_to_do(struct buffer *text, const struct conversion *conversion)
{
	const char *hash = conversion->report->inner.to->name;

	if (conversion->mode == CONVERSION_IN_PLACE)
		buffer_printf(text, "%s already uses %s", conversion->destination, hash);
	else if (conversion->mode == CONVERSION_UPDATE)
		buffer_printf(text, "%s is already level with %s%s", conversion->destination,
			      conversion->source,
			      conversion->report->inner.filtered ? " in the chosen refs" : "");
	else
		buffer_printf(text, "%s is already the %s conversion of %s",
			      conversion->destination, hash, conversion->source);
	/* A warning tells of a swap that was finished, or of stragglers that were taken in. */
	buffer_append_string(text, conversion->mode == CONVERSION_IN_PLACE &&
						   conversion->report->inner.warnings.count ?
					   "." :
					   "; nothing to do.");
}

static void append_whereabouts(struct buffer *text, const struct conversion *conversion)
{
	const struct convert_report *report = &conversion->report->inner;
	struct buffer lender = { 0 };

	if (report->repository)
		quote_shell(&lender, span_of_string(report->repository));
	for (size_t i = 0; i < report->submodules.count; i++)
		buffer_printf(text, "%s\n  %s",
			      i ? "" : "\nWith its submodules:", report->submodules.items[i]);
	if (report->backup && conversion->mode == CONVERSION_UNDO)
		buffer_printf(
			text,
			"\nWhat it replaced is kept in %s (%s).\n" HOW_TO_REMOVE "\n"
			"If a fork borrows its objects, its objects/info/alternates must now name\n"
			"  %s/objects if it was made since the conversion, or\n"
			"  %s/objects if it named the backup.",
			report->backup, human_size(report->backup_bytes).text, report->backup,
			report->repository);
	else if (report->backup)
		buffer_printf(
			text,
			"\nThe old repository is kept in %s (%s)%s.\n"
			"`vcs convert --undo %s` puts it back.\n" HOW_TO_REMOVE "\n"
			"If a fork borrows its objects, that cannot be read until it is converted too:\n"
			"  vcs convert --hash=%s --in-place --reference=%s FORK",
			report->backup, human_size(report->backup_bytes).text,
			report->submodules.count ? ", and each submodule's likewise" : "",
			buffer_string(&lender), report->to->name, buffer_string(&lender));
	else if (report->status == CONVERT_DONE && conversion->mode != CONVERSION_IN_PLACE)
		buffer_printf(
			text,
			"\nThe new repository is %s. Old ids work there: vcs rev-parse OLD_ID",
			conversion->destination);
	buffer_release(&lender);
}

void conversion_print_summary(const struct conversion *conversion)
{
	const struct convert_report *report = &conversion->report->inner;
	struct buffer text = { 0 }, inert = { 0 };

	if (report->status == CONVERT_ALREADY_DONE) {
		append_nothing_to_do(&text, conversion);
	} else if (conversion->mode == CONVERSION_UNDO) {
		buffer_printf(&text, "%s %s as it was before its conversion.",
			      report->status == CONVERT_DRY_RUN ? "Would restore" : "Restored",
			      conversion->destination);
	} else {
		append_totals(&text, conversion);
		append_oddities(&text, report);
	}
	append_whereabouts(&text, conversion);
	for (struct span rest = buffer_span(&text), line; cursor_take_line(&line, &rest);) {
		buffer_clear(&inert);
		quote_inert(&inert, line);
		puts(buffer_string(&inert));
	}
	buffer_release(&text);
	buffer_release(&inert);
}

static bool lists_kind(const struct report_items *list, enum link_kind kind)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->items[i].kind == kind)
			return true;
	return false;
}

static void warn_of_padding(const struct convert_report *report)
{
	struct buffer list = { 0 };

	append_absent(&list, &report->padded, SHOWN_ITEMS, report->from);
	if (lists_kind(&report->padded, LINK_GITLINK))
		buffer_append_string(
			&list,
			"\nA recursive clone cannot check a padded gitlink out of a converted submodule.");
	message_warning("padded the ids of %s absent commit%s:%s\n"
			"Padding changes every later id. To get the same ids, convert clones with\n"
			"--map=FILE, where FILE is this repository's `vcs map export`.",
			human_count(report->padded.count).text, plural(report->padded.count),
			buffer_string(&list));
	buffer_release(&list);
}

static void warn_of_left_out(const struct report_items *left_out)
{
	struct buffer list = { 0 };

	for (size_t i = 0; i < MIN_OF(left_out->count, SHOWN_ITEMS); i++)
		buffer_printf(&list, "\n  %s", left_out->items[i].text);
	append_omission(&list, left_out->count, SHOWN_ITEMS);
	message_warning("left out %s object%s that no ref reaches and that cannot be converted:%s",
			human_count(left_out->count).text, plural(left_out->count),
			buffer_string(&list));
	buffer_release(&list);
}

/* Padding comes first, since it cannot be put right once the result is in use. */
void conversion_print_warnings(const struct conversion *conversion)
{
	const struct convert_report *report = &conversion->report->inner;
	const size_t first_minor = report->warnings.count - report->minor_count;

	if (report->padded.count)
		warn_of_padding(report);
	for (size_t i = 0; i < first_minor; i++)
		message_warning("%s", report->warnings.items[i]);
	if (report->left_out.count)
		warn_of_left_out(&report->left_out);
	for (size_t i = first_minor; i < report->warnings.count; i++)
		message_warning("%s", report->warnings.items[i]);
}

/* Whether each id ends in the zeros that a conversion from the shorter hash padded it with. */
static bool were_padded(const struct convert_report *report)
{
	for (size_t i = 0; i < report->unnamed.count; i++) {
		const struct vcs_oid *id = &report->unnamed.items[i].id;
		const struct vcs_oid cut = oid_padded(id, report->to);

		if (!oid_equal(&cut, id))
			return false;
	}
	return report->to->digest_size < report->from->digest_size;
}

static void append_remedies(struct buffer *text, const struct convert_report *report)
{
	const struct report_items *unnamed = &report->unnamed;

	if (were_padded(report)) {
		buffer_append_string(
			text,
			"\n  --missing=pad          an earlier conversion padded these; this gives the originals");
		return;
	}
	if (report->from == hash_sha256())
		buffer_append_string(
			text,
			"\n  git fetch origin 'refs/vcs/*:refs/vcs/*'"
			"\n                         get the ids, if the server has published them");
	if (lists_kind(unnamed, LINK_GITLINK))
		buffer_append_string(
			text,
			"\n  --submodule=REPO       compute gitlinks from a clone of the submodule");
	if (lists_kind(unnamed, LINK_PARENT))
		buffer_append_string(
			text,
			"\n  git fetch --unshallow  complete the shallow clone or submodule, then run this again");
	if (lists_kind(unnamed, LINK_MERGETAG))
		buffer_append_string(
			text,
			"\n  git fetch URL tag TAG  get the tag that was merged, then run this again");
	buffer_append_string(
		text,
		"\n  --map=FILE             take the ids from a converted repository's `vcs map export`"
		"\nOnly for commits that are lost for good, --missing=pad makes ids up. That changes");
	buffer_append_string(
		text,
		lists_kind(unnamed, LINK_GITLINK) ?
			"\nevery later id, and breaks recursive clones with a converted submodule for good." :
			"\nevery later id, so they will not match those of a complete repository.");
}

void conversion_print_choice(const struct conversion *conversion)
{
	const struct convert_report *report = &conversion->report->inner;
	struct buffer list = { 0 }, remedies = { 0 };

	conversion_print_warnings(conversion);
	append_absent(&list, &report->unnamed, SIZE_MAX, report->from);
	append_remedies(&remedies, report);
	message_error("the history names %s absent commit%s whose %s id is not known:%s\n"
		      "Nothing was written. The remedies, best first:%s",
		      human_count(report->unnamed.count).text, plural(report->unnamed.count),
		      report->to->name, buffer_string(&list), buffer_string(&remedies));
	buffer_release(&list);
	buffer_release(&remedies);
}
