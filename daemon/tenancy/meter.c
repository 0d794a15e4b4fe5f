#include "daemon/tenancy/meter.h"

#include "core/clock.h"

#include <sys/param.h>

enum {
    AMOUNT_BITS = 48
};

#define PERIOD (RD_METER_PERIOD_MS * RD_MILLISECOND)

static uint64_t amount_in(uint64_t cell, uint64_t period)
{
    uint64_t amount = cell - (period << AMOUNT_BITS);
    return amount >> AMOUNT_BITS ? 0 : amount;
}

void rd_meter_add(rd_meter *meter, uint64_t amount, uint64_t now)
{
    uint64_t period = now / PERIOD;
    if (atomic_load_explicit(&meter->latest, memory_order_relaxed) < period &&
        atomic_exchange(&meter->latest, period) + RD_METER_PERIODS <= period)
        atomic_store(&meter->began, now);
    _Atomic uint64_t *cell = &meter->periods[period % RD_METER_PERIODS];
    uint64_t before = atomic_load_explicit(cell, memory_order_relaxed);
    while (!atomic_compare_exchange_weak(
        cell, &before, (period << AMOUNT_BITS) + amount_in(before, period) + amount))
        continue;
}

double rd_meter_rate(const rd_meter *meter, uint64_t now)
{
    uint64_t last = now / PERIOD, first = last - MIN(last, RD_METER_PERIODS - 1), total = 0;
    for (uint64_t period = first; period <= MIN(last, atomic_load(&meter->latest)); period++)
        total += amount_in(atomic_load(&meter->periods[period % RD_METER_PERIODS]), period);
    uint64_t since = MAX(first * PERIOD, atomic_load(&meter->began));
    return (double)total * RD_SECOND / (double)MAX(now - MIN(now, since), PERIOD);
}
