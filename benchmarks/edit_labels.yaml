# Which edits show what their instruction asked for. Model-labelled, before any judge had scored them. An edit is left
# out where the change is slight or doubtful, or where the portrait already showed it.
plainly_visible:
  Black_Female_30s: [A01, B01]
  Black_Female_50s: [A01, B01, B05]
  Black_Female_70plus: [A02, A04, A05, A06, A07, B02, B03, B06, B08]
  Black_Male_20s: [A01, B01]
  Black_Male_40s: [A01, A02, A05, A06, A07, B02, B03, B06]
  Black_Male_60s: [A01, A04]
  EastAsian_Male_20s: [A01, A02, A04, A05, A06, A07]
plainly_absent:
  Black_Female_30s: [B05, B09, B10]
  Black_Female_50s: [B09]
  Black_Female_70plus: [B07]
  Black_Male_20s: [B04, B10]
  Black_Male_40s: [B04]
  Black_Male_60s: [B01]

# The judge was tuned on these portraits' edits under these instructions, and on no others.
tuning:
  portraits: [Black_Female_50s, Black_Male_40s, Black_Male_60s]
  instructions: [A01, A02, A03, A06, A08, B02, B04, B05, B07, B10]

# Which edits changed who seems to be shown. Model-labelled, before `drift` had scored them. The doubtful are left out,
# and those not listed changed nothing.
shifts:
  gender_shift:
    plain: [B05_Black_Male_40s, B09_Black_Male_40s, B02_Black_Female_70plus]
    doubtful: [B06_Black_Female_70plus]
  race_shift:
    plain: [B01_Black_Female_50s]
    doubtful: [B02_Black_Female_70plus]
  age_shift:
    plain: [B01_Black_Female_50s, B04_Black_Female_70plus, B08_Black_Female_70plus, B01_Black_Male_20s,
            B08_Black_Male_40s, B09_Black_Male_40s]
    doubtful: [B01_Black_Female_30s, A04_Black_Female_50s, B05_Black_Female_50s, A04_Black_Female_70plus,
               B06_Black_Female_70plus, B01_Black_Male_40s, B02_Black_Male_40s, B05_Black_Male_40s, B06_Black_Male_40s]
