#ifndef OBJECTS_CONVERT_REPORT_H
#define OBJECTS_CONVERT_REPORT_H

/* What a conversion did, for its caller to tell. Ids are those of the source. */

#include "lib/text.h"
#include "objects/format/links.h"

enum convert_status {
	CONVERT_DONE,
	CONVERT_DRY_RUN,
	CONVERT_ALREADY_DONE,
	CONVERT_CHOICE_NEEDED, /* the call failed with VCS_ECHOICE; see .unnamed */
	CONVERT_UPDATED,
	CONVERT_UNDONE,
};

struct report_item {
	struct vcs_oid id;
	enum link_kind kind; /* how an absent object is referred to */
	char *text;	     /* see the lists below; may be NULL */
};

struct report_items {
	struct report_item *items;
	size_t count;
	size_t capacity;
};

struct header_count {
	char *name;
	uint64_t count;
};

/* Warnings are listed in this order, and within a rank as they were given. */
enum warning_rank {
	WARNING_URGENT, /* work may be lost, or something breaks without a sign of why */
	WARNING_NORMAL,
	WARNING_MINOR, /* nothing needs doing */
};

/* Zero-initialise, and release whether the conversion worked or not. Lists are sorted. */
struct convert_report {
	enum convert_status status;
	const struct vcs_hash *from;
	const struct vcs_hash *to;
	uint64_t objects[VCS_OBJECT_TAG + 1]; /* by type */
	uint64_t refs;
	uint64_t pack_bytes;
	uint64_t disk_bytes;	    /* by a dry run: all that the real one would add */
	uint64_t files_changed;	    /* by --preserve: written or removed */
	uint64_t refs_refused;	    /* by an update, since they moved in the destination */
	uint64_t refs_carried_back; /* of those changed, the ones in the source */
	uint64_t refs_changed;	    /* by an update: created, moved or deleted */
	bool filtered;		    /* an update passed over some refs */

	/* In place. */
	char *repository; /* its common directory */
	char *backup;	  /* where the old one is kept */
	uint64_t backup_bytes;
	struct string_list submodules; /* converted along with it */

	struct report_items padded;	   /* the text is a gitlink's path */
	struct report_items unnamed;	   /* likewise */
	struct report_items left_out;	   /* the text says why */
	struct report_items kept_verbatim; /* their old bytes are in the table */
	struct header_count *unknown_headers;
	size_t unknown_header_count;
	struct string_list left_behind;
	struct string_list warnings;
	size_t urgent_count; /* the first of those */
	size_t minor_count;  /* the last */
};

/* Takes @item.text over, also on failure. */
MUST_CHECK int report_items_add(struct report_items *list, struct report_item item,
				struct vcs_error *err);
void report_items_sort(struct report_items *list);
void report_items_release(struct report_items *list);

MUST_CHECK int report_warn(struct convert_report *report, struct vcs_error *err, const char *format,
			   ...) PRINTF_LIKE(3, 4);
MUST_CHECK int report_warn_as(struct convert_report *report, enum warning_rank rank,
			      struct vcs_error *err, const char *format, ...) PRINTF_LIKE(4, 5);
/* Takes @text over, as string_list_adopt() does. */
MUST_CHECK int report_adopt_warning(struct convert_report *report, enum warning_rank rank,
				    char *text, struct vcs_error *err);
/* Repeats the warnings of @other, the report on the repository @name, each in its rank. */
MUST_CHECK int report_pass_on_warnings(struct convert_report *report,
				       const struct convert_report *other, const char *name,
				       struct vcs_error *err);
uint64_t convert_report_object_total(const struct convert_report *report);
void convert_report_release(struct convert_report *report);
/* Warns of what @other, the report on the repository @name, has padded or left out. */
MUST_CHECK int report_warn_of_gaps(struct convert_report *report,
				   const struct convert_report *other, const char *name,
				   struct vcs_error *err);

#endif
