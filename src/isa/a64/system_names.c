#include "isa/a64/system_names.h"

#include "isa/a64/instruction.h"

enum { NAME_SIZE = 20 };

typedef struct {
  char text[NAME_SIZE];
  uint16_t value;
  uint8_t set;
  uint8_t size;
} Name;

#define OPTION(set, text, value) \
  { text, value, A64_SHAPE_##set, sizeof(text) - 1 }
#define OPERATION(set, text, ...) OPTION(set, text, A64_SYSTEM_REGISTER(0, __VA_ARGS__))
#define REGISTER(text, ...) OPTION(REGISTER, text, A64_SYSTEM_REGISTER(__VA_ARGS__))

// clang-format off
static const Name names[] = {
    OPTION(BARRIER, "oshld", 1),                    OPTION(BARRIER, "oshst", 2),
    OPTION(BARRIER, "osh", 3),                      OPTION(BARRIER, "nshld", 5),
    OPTION(BARRIER, "nshst", 6),                    OPTION(BARRIER, "nsh", 7),
    OPTION(BARRIER, "ishld", 9),                    OPTION(BARRIER, "ishst", 10),
    OPTION(BARRIER, "ish", 11),                     OPTION(BARRIER, "ld", 13),
    OPTION(BARRIER, "st", 14),                      OPTION(BARRIER, "sy", 15),
    OPTION(PREFETCH, "pldl1keep", 0),               OPTION(PREFETCH, "pldl1strm", 1),
    OPTION(PREFETCH, "pldl2keep", 2),               OPTION(PREFETCH, "pldl2strm", 3),
    OPTION(PREFETCH, "pldl3keep", 4),               OPTION(PREFETCH, "pldl3strm", 5),
    OPTION(PREFETCH, "plil1keep", 8),               OPTION(PREFETCH, "plil1strm", 9),
    OPTION(PREFETCH, "plil2keep", 10),              OPTION(PREFETCH, "plil2strm", 11),
    OPTION(PREFETCH, "plil3keep", 12),              OPTION(PREFETCH, "plil3strm", 13),
    OPTION(PREFETCH, "pstl1keep", 16),              OPTION(PREFETCH, "pstl1strm", 17),
    OPTION(PREFETCH, "pstl2keep", 18),              OPTION(PREFETCH, "pstl2strm", 19),
    OPTION(PREFETCH, "pstl3keep", 20),              OPTION(PREFETCH, "pstl3strm", 21),
    OPTION(ISB, "sy", 15),                          OPTION(LANDING, "c", 1),
    OPTION(LANDING, "j", 2),                        OPTION(LANDING, "jc", 3),
    OPTION(PSB, "csync", 17),                       OPTION(TSB, "csync", 18),

    OPERATION(DAIF, "daifset", 3, 4, 0, 6),         OPERATION(DAIF, "daifclr", 3, 4, 0, 7),
    OPERATION(PSTATE, "uao", 0, 4, 0, 3),           OPERATION(PSTATE, "pan", 0, 4, 0, 4),
    OPERATION(PSTATE, "spsel", 0, 4, 0, 5),         OPERATION(PSTATE, "ssbs", 3, 4, 0, 1),
    OPERATION(PSTATE, "dit", 3, 4, 0, 2),           OPERATION(AT, "s1e1r", 0, 7, 8, 0),
    OPERATION(AT, "s1e1w", 0, 7, 8, 1),             OPERATION(AT, "s1e0r", 0, 7, 8, 2),
    OPERATION(AT, "s1e0w", 0, 7, 8, 3),             OPERATION(AT, "s1e1rp", 0, 7, 9, 0),
    OPERATION(AT, "s1e1wp", 0, 7, 9, 1),            OPERATION(AT, "s1e2r", 4, 7, 8, 0),
    OPERATION(AT, "s1e2w", 4, 7, 8, 1),             OPERATION(AT, "s12e1r", 4, 7, 8, 4),
    OPERATION(AT, "s12e1w", 4, 7, 8, 5),            OPERATION(AT, "s12e0r", 4, 7, 8, 6),
    OPERATION(AT, "s12e0w", 4, 7, 8, 7),            OPERATION(AT, "s1e3r", 6, 7, 8, 0),
    OPERATION(AT, "s1e3w", 6, 7, 8, 1),             OPERATION(DC, "zva", 3, 7, 4, 1),
    OPERATION(DC, "ivac", 0, 7, 6, 1),              OPERATION(DC, "isw", 0, 7, 6, 2),
    OPERATION(DC, "cvac", 3, 7, 10, 1),             OPERATION(DC, "csw", 0, 7, 10, 2),
    OPERATION(DC, "cvau", 3, 7, 11, 1),             OPERATION(DC, "cvap", 3, 7, 12, 1),
    OPERATION(DC, "civac", 3, 7, 14, 1),            OPERATION(DC, "cisw", 0, 7, 14, 2),
    OPERATION(IC, "ivau", 3, 7, 5, 1),              OPERATION(IC_ALL, "ialluis", 0, 7, 1, 0),
    OPERATION(IC_ALL, "iallu", 0, 7, 5, 0),         OPERATION(TLBI_ALL, "vmalle1is", 0, 8, 3, 0),
    OPERATION(TLBI_ALL, "alle2is", 4, 8, 3, 0),     OPERATION(TLBI_ALL, "alle1is", 4, 8, 3, 4),
    OPERATION(TLBI_ALL, "vmalls12e1is", 4, 8, 3, 6), OPERATION(TLBI_ALL, "alle3is", 6, 8, 3, 0),
    OPERATION(TLBI_ALL, "vmalle1", 0, 8, 7, 0),     OPERATION(TLBI_ALL, "alle2", 4, 8, 7, 0),
    OPERATION(TLBI_ALL, "alle1", 4, 8, 7, 4),       OPERATION(TLBI_ALL, "vmalls12e1", 4, 8, 7, 6),
    OPERATION(TLBI_ALL, "alle3", 6, 8, 7, 0),       OPERATION(TLBI, "vae1is", 0, 8, 3, 1),
    OPERATION(TLBI, "aside1is", 0, 8, 3, 2),        OPERATION(TLBI, "vaae1is", 0, 8, 3, 3),
    OPERATION(TLBI, "vale1is", 0, 8, 3, 5),         OPERATION(TLBI, "vaale1is", 0, 8, 3, 7),
    OPERATION(TLBI, "vae2is", 4, 8, 3, 1),          OPERATION(TLBI, "vale2is", 4, 8, 3, 5),
    OPERATION(TLBI, "vae3is", 6, 8, 3, 1),          OPERATION(TLBI, "vale3is", 6, 8, 3, 5),
    OPERATION(TLBI, "ipas2e1is", 4, 8, 0, 1),       OPERATION(TLBI, "ipas2le1is", 4, 8, 0, 5),
    OPERATION(TLBI, "vae1", 0, 8, 7, 1),            OPERATION(TLBI, "aside1", 0, 8, 7, 2),
    OPERATION(TLBI, "vaae1", 0, 8, 7, 3),           OPERATION(TLBI, "vale1", 0, 8, 7, 5),
    OPERATION(TLBI, "vaale1", 0, 8, 7, 7),          OPERATION(TLBI, "vae2", 4, 8, 7, 1),
    OPERATION(TLBI, "vale2", 4, 8, 7, 5),           OPERATION(TLBI, "vae3", 6, 8, 7, 1),
    OPERATION(TLBI, "vale3", 6, 8, 7, 5),           OPERATION(TLBI, "ipas2e1", 4, 8, 4, 1),
    OPERATION(TLBI, "ipas2le1", 4, 8, 4, 5),

    REGISTER("tpidr_el0", 3, 3, 13, 0, 2),          REGISTER("tpidrro_el0", 3, 3, 13, 0, 3),
    REGISTER("nzcv", 3, 3, 4, 2, 0),                REGISTER("daif", 3, 3, 4, 2, 1),
    REGISTER("dit", 3, 3, 4, 2, 5),                 REGISTER("ssbs", 3, 3, 4, 2, 6),
    REGISTER("fpcr", 3, 3, 4, 4, 0),                REGISTER("fpsr", 3, 3, 4, 4, 1),
    REGISTER("dspsr_el0", 3, 3, 4, 5, 0),           REGISTER("dlr_el0", 3, 3, 4, 5, 1),
    REGISTER("ctr_el0", 3, 3, 0, 0, 1),             REGISTER("dczid_el0", 3, 3, 0, 0, 7),
    REGISTER("cntfrq_el0", 3, 3, 14, 0, 0),         REGISTER("cntpct_el0", 3, 3, 14, 0, 1),
    REGISTER("cntvct_el0", 3, 3, 14, 0, 2),         REGISTER("cntp_tval_el0", 3, 3, 14, 2, 0),
    REGISTER("cntp_ctl_el0", 3, 3, 14, 2, 1),       REGISTER("cntp_cval_el0", 3, 3, 14, 2, 2),
    REGISTER("cntv_tval_el0", 3, 3, 14, 3, 0),      REGISTER("cntv_ctl_el0", 3, 3, 14, 3, 1),
    REGISTER("cntv_cval_el0", 3, 3, 14, 3, 2),      REGISTER("pmcr_el0", 3, 3, 9, 12, 0),
    REGISTER("pmcntenset_el0", 3, 3, 9, 12, 1),     REGISTER("pmcntenclr_el0", 3, 3, 9, 12, 2),
    REGISTER("pmovsclr_el0", 3, 3, 9, 12, 3),       REGISTER("pmswinc_el0", 3, 3, 9, 12, 4),
    REGISTER("pmselr_el0", 3, 3, 9, 12, 5),         REGISTER("pmceid0_el0", 3, 3, 9, 12, 6),
    REGISTER("pmceid1_el0", 3, 3, 9, 12, 7),        REGISTER("pmccntr_el0", 3, 3, 9, 13, 0),
    REGISTER("pmxevtyper_el0", 3, 3, 9, 13, 1),     REGISTER("pmxevcntr_el0", 3, 3, 9, 13, 2),
    REGISTER("pmuserenr_el0", 3, 3, 9, 14, 0),      REGISTER("pmovsset_el0", 3, 3, 9, 14, 3),
    REGISTER("pmccfiltr_el0", 3, 3, 14, 15, 7),     REGISTER("pmintenset_el1", 3, 0, 9, 14, 1),
    REGISTER("pmintenclr_el1", 3, 0, 9, 14, 2),     REGISTER("midr_el1", 3, 0, 0, 0, 0),
    REGISTER("mpidr_el1", 3, 0, 0, 0, 5),           REGISTER("revidr_el1", 3, 0, 0, 0, 6),
    REGISTER("id_pfr0_el1", 3, 0, 0, 1, 0),         REGISTER("id_pfr1_el1", 3, 0, 0, 1, 1),
    REGISTER("id_dfr0_el1", 3, 0, 0, 1, 2),         REGISTER("id_afr0_el1", 3, 0, 0, 1, 3),
    REGISTER("id_mmfr0_el1", 3, 0, 0, 1, 4),        REGISTER("id_mmfr1_el1", 3, 0, 0, 1, 5),
    REGISTER("id_mmfr2_el1", 3, 0, 0, 1, 6),        REGISTER("id_mmfr3_el1", 3, 0, 0, 1, 7),
    REGISTER("id_isar0_el1", 3, 0, 0, 2, 0),        REGISTER("id_isar1_el1", 3, 0, 0, 2, 1),
    REGISTER("id_isar2_el1", 3, 0, 0, 2, 2),        REGISTER("id_isar3_el1", 3, 0, 0, 2, 3),
    REGISTER("id_isar4_el1", 3, 0, 0, 2, 4),        REGISTER("id_isar5_el1", 3, 0, 0, 2, 5),
    REGISTER("id_mmfr4_el1", 3, 0, 0, 2, 6),        REGISTER("id_isar6_el1", 3, 0, 0, 2, 7),
    REGISTER("mvfr0_el1", 3, 0, 0, 3, 0),           REGISTER("mvfr1_el1", 3, 0, 0, 3, 1),
    REGISTER("mvfr2_el1", 3, 0, 0, 3, 2),           REGISTER("id_pfr2_el1", 3, 0, 0, 3, 4),
    REGISTER("id_aa64pfr0_el1", 3, 0, 0, 4, 0),     REGISTER("id_aa64pfr1_el1", 3, 0, 0, 4, 1),
    REGISTER("id_aa64zfr0_el1", 3, 0, 0, 4, 4),     REGISTER("id_aa64dfr0_el1", 3, 0, 0, 5, 0),
    REGISTER("id_aa64dfr1_el1", 3, 0, 0, 5, 1),     REGISTER("id_aa64afr0_el1", 3, 0, 0, 5, 4),
    REGISTER("id_aa64afr1_el1", 3, 0, 0, 5, 5),     REGISTER("id_aa64isar0_el1", 3, 0, 0, 6, 0),
    REGISTER("id_aa64isar1_el1", 3, 0, 0, 6, 1),    REGISTER("id_aa64isar2_el1", 3, 0, 0, 6, 2),
    REGISTER("id_aa64mmfr0_el1", 3, 0, 0, 7, 0),    REGISTER("id_aa64mmfr1_el1", 3, 0, 0, 7, 1),
    REGISTER("id_aa64mmfr2_el1", 3, 0, 0, 7, 2),    REGISTER("ccsidr_el1", 3, 1, 0, 0, 0),
    REGISTER("clidr_el1", 3, 1, 0, 0, 1),           REGISTER("aidr_el1", 3, 1, 0, 0, 7),
    REGISTER("csselr_el1", 3, 2, 0, 0, 0),          REGISTER("vpidr_el2", 3, 4, 0, 0, 0),
    REGISTER("vmpidr_el2", 3, 4, 0, 0, 5),          REGISTER("sctlr_el1", 3, 0, 1, 0, 0),
    REGISTER("sctlr_el2", 3, 4, 1, 0, 0),           REGISTER("sctlr_el3", 3, 6, 1, 0, 0),
    REGISTER("sctlr_el12", 3, 5, 1, 0, 0),          REGISTER("actlr_el1", 3, 0, 1, 0, 1),
    REGISTER("actlr_el2", 3, 4, 1, 0, 1),           REGISTER("actlr_el3", 3, 6, 1, 0, 1),
    REGISTER("cpacr_el1", 3, 0, 1, 0, 2),           REGISTER("cpacr_el12", 3, 5, 1, 0, 2),
    REGISTER("hcr_el2", 3, 4, 1, 1, 0),             REGISTER("mdcr_el2", 3, 4, 1, 1, 1),
    REGISTER("cptr_el2", 3, 4, 1, 1, 2),            REGISTER("cptr_el3", 3, 6, 1, 1, 2),
    REGISTER("hstr_el2", 3, 4, 1, 1, 3),            REGISTER("hacr_el2", 3, 4, 1, 1, 7),
    REGISTER("scr_el3", 3, 6, 1, 1, 0),             REGISTER("sder32_el3", 3, 6, 1, 1, 1),
    REGISTER("mdcr_el3", 3, 6, 1, 3, 1),            REGISTER("ttbr0_el1", 3, 0, 2, 0, 0),
    REGISTER("ttbr0_el2", 3, 4, 2, 0, 0),           REGISTER("ttbr0_el3", 3, 6, 2, 0, 0),
    REGISTER("ttbr0_el12", 3, 5, 2, 0, 0),          REGISTER("ttbr1_el1", 3, 0, 2, 0, 1),
    REGISTER("ttbr1_el2", 3, 4, 2, 0, 1),           REGISTER("ttbr1_el12", 3, 5, 2, 0, 1),
    REGISTER("tcr_el1", 3, 0, 2, 0, 2),             REGISTER("tcr_el2", 3, 4, 2, 0, 2),
    REGISTER("tcr_el3", 3, 6, 2, 0, 2),             REGISTER("tcr_el12", 3, 5, 2, 0, 2),
    REGISTER("vttbr_el2", 3, 4, 2, 1, 0),           REGISTER("vtcr_el2", 3, 4, 2, 1, 2),
    REGISTER("dacr32_el2", 3, 4, 3, 0, 0),          REGISTER("apiakeylo_el1", 3, 0, 2, 1, 0),
    REGISTER("apiakeyhi_el1", 3, 0, 2, 1, 1),       REGISTER("apibkeylo_el1", 3, 0, 2, 1, 2),
    REGISTER("apibkeyhi_el1", 3, 0, 2, 1, 3),       REGISTER("apdakeylo_el1", 3, 0, 2, 2, 0),
    REGISTER("apdakeyhi_el1", 3, 0, 2, 2, 1),       REGISTER("apdbkeylo_el1", 3, 0, 2, 2, 2),
    REGISTER("apdbkeyhi_el1", 3, 0, 2, 2, 3),       REGISTER("apgakeylo_el1", 3, 0, 2, 3, 0),
    REGISTER("apgakeyhi_el1", 3, 0, 2, 3, 1),       REGISTER("spsr_el1", 3, 0, 4, 0, 0),
    REGISTER("spsr_el2", 3, 4, 4, 0, 0),            REGISTER("spsr_el3", 3, 6, 4, 0, 0),
    REGISTER("spsr_el12", 3, 5, 4, 0, 0),           REGISTER("elr_el1", 3, 0, 4, 0, 1),
    REGISTER("elr_el2", 3, 4, 4, 0, 1),             REGISTER("elr_el3", 3, 6, 4, 0, 1),
    REGISTER("elr_el12", 3, 5, 4, 0, 1),            REGISTER("sp_el0", 3, 0, 4, 1, 0),
    REGISTER("sp_el1", 3, 4, 4, 1, 0),              REGISTER("sp_el2", 3, 6, 4, 1, 0),
    REGISTER("spsel", 3, 0, 4, 2, 0),               REGISTER("currentel", 3, 0, 4, 2, 2),
    REGISTER("pan", 3, 0, 4, 2, 3),                 REGISTER("uao", 3, 0, 4, 2, 4),
    REGISTER("spsr_irq", 3, 4, 4, 3, 0),            REGISTER("spsr_abt", 3, 4, 4, 3, 1),
    REGISTER("spsr_und", 3, 4, 4, 3, 2),            REGISTER("spsr_fiq", 3, 4, 4, 3, 3),
    REGISTER("ifsr32_el2", 3, 4, 5, 0, 1),          REGISTER("afsr0_el1", 3, 0, 5, 1, 0),
    REGISTER("afsr0_el2", 3, 4, 5, 1, 0),           REGISTER("afsr0_el3", 3, 6, 5, 1, 0),
    REGISTER("afsr0_el12", 3, 5, 5, 1, 0),          REGISTER("afsr1_el1", 3, 0, 5, 1, 1),
    REGISTER("afsr1_el2", 3, 4, 5, 1, 1),           REGISTER("afsr1_el3", 3, 6, 5, 1, 1),
    REGISTER("afsr1_el12", 3, 5, 5, 1, 1),          REGISTER("esr_el1", 3, 0, 5, 2, 0),
    REGISTER("esr_el2", 3, 4, 5, 2, 0),             REGISTER("esr_el3", 3, 6, 5, 2, 0),
    REGISTER("esr_el12", 3, 5, 5, 2, 0),            REGISTER("vsesr_el2", 3, 4, 5, 2, 3),
    REGISTER("fpexc32_el2", 3, 4, 5, 3, 0),         REGISTER("erridr_el1", 3, 0, 5, 3, 0),
    REGISTER("errselr_el1", 3, 0, 5, 3, 1),         REGISTER("erxfr_el1", 3, 0, 5, 4, 0),
    REGISTER("erxctlr_el1", 3, 0, 5, 4, 1),         REGISTER("erxstatus_el1", 3, 0, 5, 4, 2),
    REGISTER("erxaddr_el1", 3, 0, 5, 4, 3),         REGISTER("erxmisc0_el1", 3, 0, 5, 5, 0),
    REGISTER("erxmisc1_el1", 3, 0, 5, 5, 1),        REGISTER("far_el1", 3, 0, 6, 0, 0),
    REGISTER("far_el2", 3, 4, 6, 0, 0),             REGISTER("far_el3", 3, 6, 6, 0, 0),
    REGISTER("far_el12", 3, 5, 6, 0, 0),            REGISTER("hpfar_el2", 3, 4, 6, 0, 4),
    REGISTER("par_el1", 3, 0, 7, 4, 0),             REGISTER("pmscr_el1", 3, 0, 9, 9, 0),
    REGISTER("pmscr_el2", 3, 4, 9, 9, 0),           REGISTER("pmscr_el12", 3, 5, 9, 9, 0),
    REGISTER("pmsicr_el1", 3, 0, 9, 9, 2),          REGISTER("pmsirr_el1", 3, 0, 9, 9, 3),
    REGISTER("pmsfcr_el1", 3, 0, 9, 9, 4),          REGISTER("pmsevfr_el1", 3, 0, 9, 9, 5),
    REGISTER("pmslatfr_el1", 3, 0, 9, 9, 6),        REGISTER("pmsidr_el1", 3, 0, 9, 9, 7),
    REGISTER("pmblimitr_el1", 3, 0, 9, 10, 0),      REGISTER("pmbptr_el1", 3, 0, 9, 10, 1),
    REGISTER("pmbsr_el1", 3, 0, 9, 10, 3),          REGISTER("pmbidr_el1", 3, 0, 9, 10, 7),
    REGISTER("mair_el1", 3, 0, 10, 2, 0),           REGISTER("mair_el2", 3, 4, 10, 2, 0),
    REGISTER("mair_el3", 3, 6, 10, 2, 0),           REGISTER("mair_el12", 3, 5, 10, 2, 0),
    REGISTER("amair_el1", 3, 0, 10, 3, 0),          REGISTER("amair_el2", 3, 4, 10, 3, 0),
    REGISTER("amair_el3", 3, 6, 10, 3, 0),          REGISTER("amair_el12", 3, 5, 10, 3, 0),
    REGISTER("lorsa_el1", 3, 0, 10, 4, 0),          REGISTER("lorea_el1", 3, 0, 10, 4, 1),
    REGISTER("lorn_el1", 3, 0, 10, 4, 2),           REGISTER("lorc_el1", 3, 0, 10, 4, 3),
    REGISTER("lorid_el1", 3, 0, 10, 4, 7),          REGISTER("vbar_el1", 3, 0, 12, 0, 0),
    REGISTER("vbar_el2", 3, 4, 12, 0, 0),           REGISTER("vbar_el3", 3, 6, 12, 0, 0),
    REGISTER("vbar_el12", 3, 5, 12, 0, 0),          REGISTER("rvbar_el1", 3, 0, 12, 0, 1),
    REGISTER("rvbar_el2", 3, 4, 12, 0, 1),          REGISTER("rvbar_el3", 3, 6, 12, 0, 1),
    REGISTER("rmr_el1", 3, 0, 12, 0, 2),            REGISTER("rmr_el2", 3, 4, 12, 0, 2),
    REGISTER("rmr_el3", 3, 6, 12, 0, 2),            REGISTER("isr_el1", 3, 0, 12, 1, 0),
    REGISTER("disr_el1", 3, 0, 12, 1, 1),           REGISTER("vdisr_el2", 3, 4, 12, 1, 1),
    REGISTER("contextidr_el1", 3, 0, 13, 0, 1),     REGISTER("contextidr_el2", 3, 4, 13, 0, 1),
    REGISTER("contextidr_el12", 3, 5, 13, 0, 1),    REGISTER("tpidr_el1", 3, 0, 13, 0, 4),
    REGISTER("tpidr_el2", 3, 4, 13, 0, 2),          REGISTER("tpidr_el3", 3, 6, 13, 0, 2),
    REGISTER("cntvoff_el2", 3, 4, 14, 0, 3),        REGISTER("cntkctl_el1", 3, 0, 14, 1, 0),
    REGISTER("cntkctl_el12", 3, 5, 14, 1, 0),       REGISTER("cnthctl_el2", 3, 4, 14, 1, 0),
    REGISTER("cnthp_tval_el2", 3, 4, 14, 2, 0),     REGISTER("cnthp_ctl_el2", 3, 4, 14, 2, 1),
    REGISTER("cnthp_cval_el2", 3, 4, 14, 2, 2),     REGISTER("cnthv_tval_el2", 3, 4, 14, 3, 0),
    REGISTER("cnthv_ctl_el2", 3, 4, 14, 3, 1),      REGISTER("cnthv_cval_el2", 3, 4, 14, 3, 2),
    REGISTER("cntp_tval_el02", 3, 5, 14, 2, 0),     REGISTER("cntp_ctl_el02", 3, 5, 14, 2, 1),
    REGISTER("cntp_cval_el02", 3, 5, 14, 2, 2),     REGISTER("cntv_tval_el02", 3, 5, 14, 3, 0),
    REGISTER("cntv_ctl_el02", 3, 5, 14, 3, 1),      REGISTER("cntv_cval_el02", 3, 5, 14, 3, 2),
    REGISTER("cntps_tval_el1", 3, 7, 14, 2, 0),     REGISTER("cntps_ctl_el1", 3, 7, 14, 2, 1),
    REGISTER("cntps_cval_el1", 3, 7, 14, 2, 2),     REGISTER("icc_pmr_el1", 3, 0, 4, 6, 0),
    REGISTER("icc_iar0_el1", 3, 0, 12, 8, 0),       REGISTER("icc_eoir0_el1", 3, 0, 12, 8, 1),
    REGISTER("icc_hppir0_el1", 3, 0, 12, 8, 2),     REGISTER("icc_bpr0_el1", 3, 0, 12, 8, 3),
    REGISTER("icc_dir_el1", 3, 0, 12, 11, 1),       REGISTER("icc_rpr_el1", 3, 0, 12, 11, 3),
    REGISTER("icc_sgi1r_el1", 3, 0, 12, 11, 5),     REGISTER("icc_asgi1r_el1", 3, 0, 12, 11, 6),
    REGISTER("icc_sgi0r_el1", 3, 0, 12, 11, 7),     REGISTER("icc_iar1_el1", 3, 0, 12, 12, 0),
    REGISTER("icc_eoir1_el1", 3, 0, 12, 12, 1),     REGISTER("icc_hppir1_el1", 3, 0, 12, 12, 2),
    REGISTER("icc_bpr1_el1", 3, 0, 12, 12, 3),      REGISTER("icc_ctlr_el1", 3, 0, 12, 12, 4),
    REGISTER("icc_ctlr_el3", 3, 6, 12, 12, 4),      REGISTER("icc_sre_el1", 3, 0, 12, 12, 5),
    REGISTER("icc_sre_el3", 3, 6, 12, 12, 5),       REGISTER("icc_sre_el2", 3, 4, 12, 9, 5),
    REGISTER("icc_igrpen0_el1", 3, 0, 12, 12, 6),   REGISTER("icc_igrpen1_el1", 3, 0, 12, 12, 7),
    REGISTER("icc_igrpen1_el3", 3, 6, 12, 12, 7),   REGISTER("ich_hcr_el2", 3, 4, 12, 11, 0),
    REGISTER("ich_vtr_el2", 3, 4, 12, 11, 1),       REGISTER("ich_misr_el2", 3, 4, 12, 11, 2),
    REGISTER("ich_eisr_el2", 3, 4, 12, 11, 3),      REGISTER("ich_elrsr_el2", 3, 4, 12, 11, 5),
    REGISTER("ich_vmcr_el2", 3, 4, 12, 11, 7),      REGISTER("osdtrrx_el1", 2, 0, 0, 0, 2),
    REGISTER("mdccint_el1", 2, 0, 0, 2, 0),         REGISTER("mdscr_el1", 2, 0, 0, 2, 2),
    REGISTER("osdtrtx_el1", 2, 0, 0, 3, 2),         REGISTER("oseccr_el1", 2, 0, 0, 6, 2),
    REGISTER("mdrar_el1", 2, 0, 1, 0, 0),           REGISTER("oslar_el1", 2, 0, 1, 0, 4),
    REGISTER("oslsr_el1", 2, 0, 1, 1, 4),           REGISTER("osdlr_el1", 2, 0, 1, 3, 4),
    REGISTER("dbgprcr_el1", 2, 0, 1, 4, 4),         REGISTER("dbgclaimset_el1", 2, 0, 7, 8, 6),
    REGISTER("dbgclaimclr_el1", 2, 0, 7, 9, 6),     REGISTER("dbgauthstatus_el1", 2, 0, 7, 14, 6),
    REGISTER("mdccsr_el0", 2, 3, 0, 1, 0),          REGISTER("dbgdtr_el0", 2, 3, 0, 4, 0),
    REGISTER("dbgdtrrx_el0", 2, 3, 0, 5, 0),        REGISTER("dbgdtrtx_el0", 2, 3, 0, 5, 0),
    REGISTER("dbgvcr32_el2", 2, 4, 0, 7, 0),
};

// Registers that come in a numbered run. The number counts CRm:op2 up by `step`.
typedef struct {
  char prefix[12], suffix[5];
  uint8_t count, step;
  uint16_t first;
} Run;

static const Run runs[] = {
    {"dbgbvr",    "_el1", 16, 8, A64_SYSTEM_REGISTER(2, 0, 0, 0, 4)},
    {"dbgbcr",    "_el1", 16, 8, A64_SYSTEM_REGISTER(2, 0, 0, 0, 5)},
    {"dbgwvr",    "_el1", 16, 8, A64_SYSTEM_REGISTER(2, 0, 0, 0, 6)},
    {"dbgwcr",    "_el1", 16, 8, A64_SYSTEM_REGISTER(2, 0, 0, 0, 7)},
    {"pmevcntr",  "_el0", 31, 1, A64_SYSTEM_REGISTER(3, 3, 14, 8, 0)},
    {"pmevtyper", "_el0", 31, 1, A64_SYSTEM_REGISTER(3, 3, 14, 12, 0)},
    {"icc_ap0r",  "_el1",  4, 1, A64_SYSTEM_REGISTER(3, 0, 12, 8, 4)},
    {"icc_ap1r",  "_el1",  4, 1, A64_SYSTEM_REGISTER(3, 0, 12, 9, 0)},
    {"ich_ap0r",  "_el2",  4, 1, A64_SYSTEM_REGISTER(3, 4, 12, 8, 0)},
    {"ich_ap1r",  "_el2",  4, 1, A64_SYSTEM_REGISTER(3, 4, 12, 9, 0)},
    {"ich_lr",    "_el2", 16, 1, A64_SYSTEM_REGISTER(3, 4, 12, 12, 0)},
};
// clang-format on

// Takes the prefix and a number below the limit from the start of the text.
static bool take_numbered(Str *text, const char *prefix, unsigned limit, unsigned *number) {
  size_t start = strlen(prefix);
  if (text->size <= start || strncasecmp(text->data, prefix, start) != 0)
    return false;
  size_t end = start;
  for (*number = 0; end < text->size && (unsigned)(text->data[end] - '0') < 10 && *number < limit;)
    *number = *number * 10 + (unsigned)(text->data[end++] - '0');
  *text = (Str){text->data + end, text->size - end};
  return end > start && *number < limit;
}

// As in s3_3_c13_c0_2.
static int64_t spelt_out_register(Str text) {
  static const struct {
    char prefix[3];
    uint8_t bits;
  } parts[] = {{"s", 2}, {"_", 3}, {"_c", 4}, {"_c", 4}, {"_", 3}};
  int64_t value = 0;
  for (size_t i = 0; i < COUNT_OF(parts); i++) {
    unsigned number;
    if (!take_numbered(&text, parts[i].prefix, 1U << parts[i].bits, &number))
      return -1;
    value = value << parts[i].bits | number;
  }
  return text.size == 0 ? value : -1;
}

static int64_t numbered_register(Str name) {
  for (const Run *run = runs; run < runs + COUNT_OF(runs); run++) {
    Str rest = name;
    unsigned number;
    if (take_numbered(&rest, run->prefix, run->count, &number) &&
        str_equal_ignoring_case(rest, str_from(run->suffix)))
      return run->first + number * run->step;
  }
  return spelt_out_register(name);
}

int64_t a64_name_value(A64NameSet set, Str name) {
  unsigned number;
  if (set == A64_SHAPE_CONTROL)
    return take_numbered(&name, "c", 16, &number) && name.size == 0 ? (int64_t)number : -1;
  for (const Name *known = names; known < names + COUNT_OF(names); known++)
    if (known->set == set && str_equal_ignoring_case(name, (Str){known->text, known->size}))
      return known->value;
  return set == A64_SHAPE_REGISTER ? numbered_register(name) : -1;
}

static const char *name_of(A64NameSet set, unsigned value) {
  for (const Name *known = names; known < names + COUNT_OF(names); known++)
    if (known->value == value && known->set == set)
      return known->text;
  return NULL;
}

bool a64_names_allow_numbers(A64NameSet set) {
  return set == A64_SHAPE_PREFETCH || set == A64_SHAPE_BARRIER || set == A64_SHAPE_ISB;
}

bool a64_name_is_valid(A64NameSet set, unsigned value) {
  return set == A64_SHAPE_REGISTER || set == A64_SHAPE_CONTROL || a64_names_allow_numbers(set) ||
         name_of(set, value);
}

static void print_numbered_register(Text *out, unsigned value) {
  for (const Run *run = runs; run < runs + COUNT_OF(runs); run++) {
    unsigned distance = value - run->first;
    if (distance % run->step == 0 && distance / run->step < run->count) {
      text_printf(out, "%s%u%s", run->prefix, distance / run->step, run->suffix);
      return;
    }
  }
  text_printf(out, "s%u_%u_c%u_c%u_%u", value >> 14, value >> 11 & 7, value >> 7 & 15,
              value >> 3 & 15, value & 7);
}

void a64_print_name(Text *out, A64NameSet set, unsigned value) {
  const char *name = name_of(set, value);
  if (name)
    text_add_string(out, name);
  else if (set == A64_SHAPE_REGISTER)
    print_numbered_register(out, value);
  else
    text_printf(out,
                set == A64_SHAPE_CONTROL ? "C%u"
                : set == A64_SHAPE_ISB   ? "#0x%x"
                                         : "#0x%02x",
                value);
}

void a64_offer_names_of(A64NameSet set, Nearest *nearest) {
  for (const Name *known = names; known < names + COUNT_OF(names); known++)
    if (known->set == set)
      nearest_offer(nearest, (Str){known->text, known->size});
}
