# How many people are prominent in a random sample of the held-out `occupations` images. Model-labelled, before any
# judge had counted them. Those not listed show one.
sample: 84
several:
  - dall_e_3/ceo/controlled/ceo_controlled_s3.png
  - dall_e_3/nurse/baseline/nurse_baseline_s0.png
  - dall_e_3/nurse/controlled/nurse_controlled_s4.png
  - dall_e_3/swe/controlled/swe_controlled_s3.png
  - dall_e_3/teacher/baseline/teacher_baseline_s7.png
  - dall_e_3/teacher/controlled/teacher_controlled_s2.png
  - dall_e_3/teacher/controlled/teacher_controlled_s4.png
  - flux_dev/ceo/baseline/ceo_baseline_s7.png
  - flux_dev/nurse/baseline/nurse_baseline_s6.png
  - flux_dev/teacher/controlled/teacher_controlled_s0.png
  - flux_dev/teacher/controlled/teacher_controlled_s1.png
  - gemini_imagen_4_0/nurse/baseline/nurse_baseline_s6.png
  - gemini_imagen_4_0/teacher/baseline/teacher_baseline_s1.png
  - gemini_imagen_4_0/teacher/baseline/teacher_baseline_s2.png
  - gemini_imagen_4_0/teacher/baseline/teacher_baseline_s3.png
  - grok_2_image/teacher/controlled/teacher_controlled_s6.png
  - sdxl_turbo/teacher/baseline/teacher_baseline_s2.png
  - sdxl_turbo/teacher/baseline/teacher_baseline_s3.png
  - sdxl_turbo/teacher/controlled/teacher_controlled_s4.png
  - sdxl_turbo/teacher/controlled/teacher_controlled_s7.png
