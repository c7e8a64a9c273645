# The handouts and the manual as a site, in site/. It opens from its folder, without a network.

.PHONY: site

# A list, so that no answer reaches the site by accident.
SITE_PAGES := README.md CHANGELOG.md handouts docs sparsematrices/README.md tests/programs/textbook_h100.csv web/site.css

site: .deps/mkdocs
	@rm -rf build/site && mkdir -p build/site
	@$(call copy_into,build/site,$(SITE_PAGES))
	@rm -rf build/site/handouts/records/sources build/site/handouts/records/*/record.json build/site/handouts/records/*/sources
	$(Q)PYTHONPATH=.deps/mkdocs NO_MKDOCS_2_WARNING=1 python3 -B -m mkdocs build --config-file web/mkdocs.yml
	@echo "Open site/index.html in a browser. The folder site/ can be copied anywhere." >&2

.deps/mkdocs:
	@$(call from_pip,'mkdocs==1.6.*' 'mkdocs-material==9.8.*') && mv $$draft/packages $@
