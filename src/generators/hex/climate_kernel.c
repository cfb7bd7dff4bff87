#include "generators/hex/climate.h"

#include "base/wide.h"

static inline mm_wfloat only_where(mm_wint mask, mm_wfloat value)
{
    return (mm_wfloat)(mask & (mm_wint)value);
}

/* Water runs off to lower cells and seeps to level ones. */
static inline mm_wfloat flow(mm_wfloat from, mm_wfloat to, mm_wfloat runoff, mm_wfloat seepage)
{
    return (mm_wfloat)(((to < from) & (mm_wint)runoff) | ((to == from) & (mm_wint)seepage));
}

void MM_KERNEL(mm_hex_give)(const struct mm_hex_weather *weather, const struct mm_hex_row *row,
                            const struct mm_hex_shares *shares)
{
    /* Copies, which the stores below cannot alias. */
    const struct mm_hex_weather w = *weather;
    const struct mm_hex_row in = *row;
    const struct mm_hex_shares out = *shares;
    for (int32_t x = 0; x < in.columns; x += MM_LANES) {
        mm_wint submerged = (mm_wint)mm_wload_uint(in.submerged + x);
        mm_wfloat view = mm_wload(in.view + x);
        mm_wfloat moisture = mm_wselect(submerged, mm_wsplat(1), mm_wload(in.moisture + x));
        mm_wfloat evaporated = moisture * w.evaporation;
        moisture -= only_where(~submerged, evaporated);
        mm_wfloat clouds = mm_wload(in.clouds + x) + evaporated;
        mm_wfloat rain = clouds * w.precipitation;
        clouds -= rain;
        moisture += rain;
        mm_wfloat cap = 1 - view / w.ceiling;
        moisture += mm_wmax(clouds - cap, mm_wsplat(0));
        clouds = mm_wmin(clouds, cap);

        mm_wfloat runoff = moisture * w.runoff * (1.0F / 6),
                  seepage = moisture * w.seepage * (1.0F / 6);
        moisture -= flow(view, mm_wload(in.view_north + x), runoff, seepage);
        moisture -= flow(view, mm_wload(in.view + x + 1), runoff, seepage);
        moisture -= flow(view, mm_wload(in.view_south + x), runoff, seepage);
        moisture -= flow(view, mm_wload(in.view_south + x - 1), runoff, seepage);
        moisture -= flow(view, mm_wload(in.view + x - 1), runoff, seepage);
        moisture -= flow(view, mm_wload(in.view_north + x - 1), runoff, seepage);
        mm_wstore(out.cloud + x, clouds * w.cloud_share);
        mm_wstore(out.runoff + x, runoff);
        mm_wstore(out.seepage + x, seepage);
        mm_wstore(out.kept + x, moisture);
    }
}

static inline mm_wfloat inflow(mm_wfloat view, const float *views,
                               const struct mm_hex_shares *shares, int32_t x)
{
    return flow(mm_wload(views + x), view, mm_wload(shares->runoff + x),
                mm_wload(shares->seepage + x));
}

static inline mm_wfloat without_traces(mm_wfloat value)
{
    return only_where(value >= MM_HEX_TRACE, value);
}

void MM_KERNEL(mm_hex_gather)(const struct mm_hex_weather *weather, const struct mm_hex_row *row,
                              const struct mm_hex_shares shares[3])
{
    const struct mm_hex_weather w = *weather;
    const struct mm_hex_row at = *row;
    const struct mm_hex_shares south = shares[0], here = shares[1], north = shares[2];
    for (int32_t x = 0; x < at.columns; x += MM_LANES) {
        mm_wfloat view = mm_wload(at.view + x);
        mm_wfloat moisture =
            inflow(view, at.view_south, &south, x - 1) + inflow(view, at.view_south, &south, x);
        moisture += inflow(view, at.view, &here, x - 1);
        moisture = mm_wmin(moisture + mm_wload(here.kept + x), mm_wsplat(1));
        moisture += inflow(view, at.view, &here, x + 1);
        moisture += inflow(view, at.view_north, &north, x - 1);
        moisture += inflow(view, at.view_north, &north, x);
        mm_wstore(at.moisture + x, without_traces(moisture));
    }
    for (int32_t x = 0; x < at.columns; x += MM_LANES) {
        mm_wfloat clouds = mm_wload(south.cloud + x - 1) * w.wind[MM_HEX_SW] +
                           mm_wload(south.cloud + x) * w.wind[MM_HEX_SE];
        clouds += mm_wload(here.cloud + x - 1) * w.wind[MM_HEX_W];
        clouds += mm_wload(here.cloud + x + 1) * w.wind[MM_HEX_E];
        clouds += mm_wload(north.cloud + x - 1) * w.wind[MM_HEX_NW];
        clouds += mm_wload(north.cloud + x) * w.wind[MM_HEX_NE];
        mm_wstore(at.clouds + x, without_traces(clouds));
    }
}
