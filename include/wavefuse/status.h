#ifndef WAVEFUSE_STATUS_H
#define WAVEFUSE_STATUS_H

/* How a call ended. The values never change, and a later release may add more. */
typedef enum {
  WF_OK = 0,
  WF_INVALID = 1,     /* bad input */
  WF_UNSUPPORTED = 2, /* a sound request that this chip or this release cannot serve */
  WF_MISFIT = 3,      /* a perf config that does not fit the problem or the chip */
  WF_FAULT = 4,       /* a kernel faulted, or its result failed a check */
  WF_SYSTEM = 5,      /* no memory, an unreadable file, a failing driver */
  WF_INTERNAL = 6,    /* a bug in wavefuse */
  WF_TIMEOUT = 7,     /* work that ran past its time limit */
  WF_NOT_FOUND = 8,   /* a sound request that no variant of a pack matches */
} WfStatus;

#endif
