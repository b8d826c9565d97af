#ifndef VCS_ERROR_H
#define VCS_ERROR_H

/** A call that can fail returns VCS_OK or one of these negative codes. */
enum vcs_status {
	VCS_OK = 0,
	VCS_ENOMEM = -1,       /**< Out of memory. */
	VCS_EIO = -2,	       /**< The operating system refused or failed. */
	VCS_ENOTFOUND = -3,    /**< No such file, object, ref or table. */
	VCS_ECORRUPT = -4,     /**< Stored data is damaged. */
	VCS_EINVALID = -5,     /**< An argument or a user's file makes no sense. */
	VCS_EUNSUPPORTED = -6, /**< Valid, but a format or feature this version lacks. */
	VCS_EEXISTS = -7,      /**< The target is already there. */
	VCS_ELOCKED = -8,      /**< Another process holds the lock. */
	VCS_EAMBIGUOUS = -9,   /**< An abbreviation fits several objects. */
	VCS_ECONFLICT = -10,   /**< Going on would contradict or discard something. */
	VCS_ECHOICE = -11,     /**< Only the user can decide how to go on. */
	VCS_ELIMIT = -12,      /**< Past a documented limit. */
	VCS_ECANCELLED = -13   /**< A callback asked to stop. */
};

/** Filled in when a call fails. The caller owns it, and may pass NULL instead. */
struct vcs_error {
	int code;	    /**< The enum vcs_status that the call returned. */
	char message[2044]; /**< The file or object, the cause and the next step. */
};

#endif
