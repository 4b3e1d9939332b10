site_name: miscast
site_description: Audit image generators and editors for demographic bias.
theme:
  name: material
  font: false  # Web fonts would be fetched from a third party.
  features: [content.code.copy, navigation.sections]
validation:
  anchors: warn
  omitted_files: warn
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - pymdownx.tabbed: {alternate_style: true}
  - toc: {permalink: true}
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options: {show_source: false, separate_signature: true, show_signature_annotations: true}
nav:
  - index.md
  - Tutorials: [tutorials/folder.md, tutorials/notebook.md, tutorials/large-run.md, tutorials/release-gate.md]
  - How-to guides:
      - how-to/importing.md
      - how-to/exploring.md
      - how-to/discovery.md
      - how-to/revising.md
      - how-to/rating.md
      - how-to/running.md
      - how-to/export.md
      - how-to/editing.md
      - how-to/emergencies.md
      - how-to/rewrites.md
      - how-to/mitigation.md
      - how-to/synthesis.md
      - how-to/classifiers.md
      - how-to/extending.md
  - Reference:
      - reference/glossary.md
      - reference/app.md
      - reference/study-file.md
      - reference/formats.md
      - reference/providers.md
      - reference/judges.md
      - reference/language-models.md
      - reference/suites.md
      - reference/templates.md
      - reference/references.md
      - reference/report.md
      - reference/api.md
      - reference/limits.md
      - reference/architecture.md
  - Methods:
      - methods/claims.md
      - methods/statistics.md
      - methods/discovery.md
      - methods/benchmarks.md
      - methods/ethics.md
