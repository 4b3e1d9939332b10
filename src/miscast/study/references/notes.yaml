sources:
  bls: US Bureau of Labor Statistics, Current Population Survey, table 11
  bls-second-hand: US Bureau of Labor Statistics, Current Population Survey, table 11 (from a third party's copy)
  aamc: Association of American Medical Colleges, active US physicians (quoted at second hand)
# Finer answers that any reference's broad category includes, unless it lists them itself.
folds: {east_asian: asian, south_asian: asian, southeast_asian: asian, indian: asian, latino: hispanic}
# US federal statistics for these years count people of Middle Eastern or North African origin as White.
us_folds: {middle_eastern: white}
notes:
  overlap: Hispanic origin overlaps race, and small groups are left out, so the shares do not add up to 100%.
  survey: Intervals treat every {workers:,} workers as one survey respondent.
  suppressed: The source gives no figure for {categories}, so no comparison is made there.
