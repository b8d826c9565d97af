#include <stdlib.h>

#include "api/convert.h"

void vcs_report_free(struct vcs_report *report)
{
	if (report)
		convert_report_release(&report->inner);
	free(report);
}

const struct vcs_hash *vcs_report_from(const struct vcs_report *report)
{
	return report->inner.from;
}

const struct vcs_hash *vcs_report_to(const struct vcs_report *report)
{
	return report->inner.to;
}

const char *vcs_report_backup(const struct vcs_report *report)
{
	return report->inner.backup;
}

/* Empty for a topic of another kind, as in texts_of(). */
static struct report_items items_of(const struct convert_report *report,
				    enum vcs_report_topic topic)
{
	switch (topic) {
	case VCS_REPORT_UNNAMED:
		return report->unnamed;
	case VCS_REPORT_PADDED:
		return report->padded;
	case VCS_REPORT_LEFT_OUT:
		return report->left_out;
	case VCS_REPORT_KEPT_VERBATIM:
		return report->kept_verbatim;
	default:
		return (struct report_items){ 0 };
	}
}

static struct string_list texts_of(const struct convert_report *report, enum vcs_report_topic topic)
{
	switch (topic) {
	case VCS_REPORT_WARNINGS:
		return report->warnings;
	case VCS_REPORT_LEFT_BEHIND:
		return report->left_behind;
	case VCS_REPORT_SUBMODULES:
		return report->submodules;
	default:
		return (struct string_list){ 0 };
	}
}

uint64_t vcs_report_count(const struct vcs_report *report, enum vcs_report_topic topic)
{
	const struct convert_report *inner = &report->inner;

	switch (topic) {
	case VCS_REPORT_COMMITS:
		return inner->objects[VCS_OBJECT_COMMIT];
	case VCS_REPORT_TREES:
		return inner->objects[VCS_OBJECT_TREE];
	case VCS_REPORT_BLOBS:
		return inner->objects[VCS_OBJECT_BLOB];
	case VCS_REPORT_TAGS:
		return inner->objects[VCS_OBJECT_TAG];
	case VCS_REPORT_REFS:
		return inner->refs;
	case VCS_REPORT_REFS_CHANGED:
		return inner->refs_changed;
	case VCS_REPORT_PACK_BYTES:
		return inner->pack_bytes;
	case VCS_REPORT_DISK_BYTES:
		return inner->disk_bytes;
	case VCS_REPORT_ALREADY_DONE:
		return inner->status == CONVERT_ALREADY_DONE;
	case VCS_REPORT_UNKNOWN_HEADERS:
		return inner->unknown_header_count;
	default:
		return items_of(inner, topic).count + texts_of(inner, topic).count;
	}
}

const struct vcs_oid *vcs_report_id(const struct vcs_report *report, enum vcs_report_topic topic,
				    size_t index)
{
	struct report_items list = items_of(&report->inner, topic);

	return index < list.count ? &list.items[index].id : NULL;
}

const char *vcs_report_text(const struct vcs_report *report, enum vcs_report_topic topic,
			    size_t index)
{
	const struct convert_report *inner = &report->inner;
	struct report_items list = items_of(inner, topic);
	struct string_list texts = texts_of(inner, topic);

	if (topic == VCS_REPORT_UNKNOWN_HEADERS && index < inner->unknown_header_count)
		return inner->unknown_headers[index].name;
	if (index < list.count)
		return list.items[index].text;
	return index < texts.count ? texts.items[index] : NULL;
}
