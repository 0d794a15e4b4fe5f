/* How fast something has lately been growing. It needs no timer and no lock. Times are in
 * nanoseconds. A zeroed one reads 0. */
#ifndef RD_DAEMON_TENANCY_METER_H
#define RD_DAEMON_TENANCY_METER_H

#include <stdatomic.h>
#include <stdint.h>

enum {
    RD_METER_PERIODS = 12,
    RD_METER_PERIOD_MS = 250
};

typedef struct rd_meter {
    _Atomic uint64_t began, latest;
    _Atomic uint64_t periods[RD_METER_PERIODS]; /* the period's number, above its amount */
} rd_meter;

void rd_meter_add(rd_meter *meter, uint64_t amount, uint64_t now);
/* Per second, over the last periods, or since the first amount if that is less. */
double rd_meter_rate(const rd_meter *meter, uint64_t now);

#endif
