#ifndef VCS_CONVERT_H
#define VCS_CONVERT_H

#include "vcs/hash.h"
#include "vcs/oid.h"

VCS_BEGIN_DECLS

enum vcs_convert_flag {
	/** Check and report, but write nothing. */
	VCS_CONVERT_DRY_RUN = 1 << 0,
	/** Translate absent commits by padding their old ids. */
	VCS_CONVERT_PAD_MISSING = 1 << 1,
	/** Update or undo even over newer work. */
	VCS_CONVERT_FORCE = 1 << 2,
	/** An update forgets the last refs and excludes. */
	VCS_CONVERT_ALL_REFS = 1 << 3,
	/** Has no effect: a SHA-1 collision attack gives VCS_ECONFLICT by default. */
	VCS_CONVERT_DETECT_COLLISIONS = 1 << 4,
	/** Hash with plain SHA-1, which lets such an attack pass. Not with the flag above. */
	VCS_CONVERT_NO_DETECT_COLLISIONS = 1 << 5,
	/**
	 * The source of a copy or an update may be a URL. Reaching it runs ssh or git, with the
	 * user's git settings, and these may print to standard error and ask for a password.
	 */
	VCS_CONVERT_ALLOW_URL = 1 << 6,
	/** A copy or an update also brings config, hooks, info/, LFS objects, modes and owners. */
	VCS_CONVERT_PRESERVE = 1 << 7,
	/** An update writes the source too: each ref goes from the side that changed it. */
	VCS_CONVERT_TWO_WAY = 1 << 8
};

/**
 * Called on the thread that began the conversion. @phase is for people, and @total is 0 if unknown.
 * Cancelling leaves the source and the destination's refs as they were.
 */
typedef int vcs_progress(void *payload, const char *phase, uint64_t done, uint64_t total);

/** Zero is each field's default. A list is NULL or ends with NULL. */
struct vcs_convert_options {
	size_t size; /**< sizeof(struct vcs_convert_options) */
	/** The new object format: by default SHA-256, or in an update the destination's. */
	const struct vcs_hash *hash;
	uint64_t flags;		       /**< A set of enum vcs_convert_flag. */
	const char *const *map_files;  /**< Tables as text, for absent commits. */
	const char *const *submodules; /**< Repositories that hold absent commits. */
	const char *const *refs;       /**< Globs: take only these refs. Not in place. */
	const char *const *excludes;   /**< Globs: leave these out. Not in place. */
	size_t threads;		       /**< By default one for each CPU. */
	size_t memory;		       /**< Bytes for caches; by default 256 MiB. */
	vcs_progress *progress;
	void *payload; /**< For progress(). */
	/** A converted repository whose objects and table the result borrows. Not in an undo. */
	const char *reference;
	/** In place: the names or paths of submodules that keep their hash. */
	const char *const *left_submodules;
};

/** What a conversion did. It never changes, so threads may share it. */
struct vcs_report;

/**
 * Make @destination a new bare repository with @source's objects and refs under another hash, and
 * a table back. It appears whole or not at all, and @source, a repository or a bundle, is only
 * read.
 *
 * For this and the next three calls, @report and @options may be NULL. *report is set on success
 * and with VCS_ECHOICE, when its VCS_REPORT_UNNAMED lists the absent commits that need an id; the
 * caller releases it with vcs_report_free(). After other failures it is NULL. Conversions of
 * different repositories may run concurrently.
 */
VCS_API int vcs_convert_copy(struct vcs_report **report, const char *source,
			     const char *destination, const struct vcs_convert_options *options,
			     struct vcs_error *err);
/**
 * Bring @destination level with @source, converting only what is new; either may be the copy.
 *
 * Fails with VCS_ECONFLICT rather than overwrite a ref that moved in @destination, or with
 * VCS_CONVERT_TWO_WAY one that moved on both sides.
 */
VCS_API int vcs_convert_update(struct vcs_report **report, const char *source,
			       const char *destination, const struct vcs_convert_options *options,
			       struct vcs_error *err);
/**
 * Convert the repository at @path where it stands, with its work trees, reflogs, index and
 * submodules, and keep the old one. Calling it again finishes a run that was interrupted.
 *
 * Nothing else may use the repository meanwhile: free its handles first.
 */
VCS_API int vcs_convert_in_place(struct vcs_report **report, const char *path,
				 const struct vcs_convert_options *options, struct vcs_error *err);
/**
 * Put back what vcs_convert_in_place() replaced, and keep the newer repository in vcs/discarded/.
 *
 * Fails with VCS_ECORRUPT if the backup is damaged, and with VCS_ECONFLICT if there is newer work.
 * Straight after an undo it fails with VCS_ECONFLICT too, unless @options->hash is the hash of the
 * next backup.
 */
VCS_API int vcs_convert_undo(struct vcs_report **report, const char *path,
			     const struct vcs_convert_options *options, struct vcs_error *err);

/** Release a report, with the strings and ids that it lent. */
VCS_API void vcs_report_free(struct vcs_report *report);
/** The object format before the conversion. */
VCS_API const struct vcs_hash *vcs_report_from(const struct vcs_report *report);
/** The object format after it. */
VCS_API const struct vcs_hash *vcs_report_to(const struct vcs_report *report);
/** Where a conversion in place keeps the old repository; otherwise NULL. */
VCS_API const char *vcs_report_backup(const struct vcs_report *report);

enum vcs_report_topic {
	/* Numbers. */
	VCS_REPORT_COMMITS = 1,
	VCS_REPORT_TREES = 2,
	VCS_REPORT_BLOBS = 3,
	VCS_REPORT_TAGS = 4,
	VCS_REPORT_REFS = 5,
	VCS_REPORT_REFS_CHANGED = 6, /**< Created, moved or deleted by an update. */
	VCS_REPORT_PACK_BYTES = 7,
	VCS_REPORT_ALREADY_DONE = 8, /**< 1 if an earlier run left nothing to do. */
	VCS_REPORT_DISK_BYTES = 9,   /**< By a dry run: about what the real one would add. */

	/* Lists of the source's ids. */
	VCS_REPORT_UNNAMED = 32,       /**< Absent commits; the text is a gitlink's path. */
	VCS_REPORT_PADDED = 33,	       /**< Likewise. */
	VCS_REPORT_LEFT_OUT = 34,      /**< Unreachable and unconvertible; the text says why. */
	VCS_REPORT_KEPT_VERBATIM = 35, /**< The table keeps their old bytes. */

	/* Lists of texts. */
	VCS_REPORT_WARNINGS = 64,
	VCS_REPORT_LEFT_BEHIND = 65,	/**< What a bare copy does not carry. */
	VCS_REPORT_SUBMODULES = 66,	/**< Converted in place along with it. */
	VCS_REPORT_UNKNOWN_HEADERS = 67 /**< Names of commit headers that were left as they are. */
};

/** A number, or the length of a list; 0 for a topic that this version does not know. */
VCS_API uint64_t vcs_report_count(const struct vcs_report *report, enum vcs_report_topic topic);
/** The id of a list's entry @index; NULL if it has none, and past the end. */
VCS_API const struct vcs_oid *vcs_report_id(const struct vcs_report *report,
					    enum vcs_report_topic topic, size_t index);
/** Its text, likewise. */
VCS_API const char *vcs_report_text(const struct vcs_report *report, enum vcs_report_topic topic,
				    size_t index);

VCS_END_DECLS

#endif
