"""How results and data show themselves in a notebook."""


class Displayed:
    def _repr_html_(self) -> str:
        # The one import that points upwards. Only a notebook calls this.
        from choicescope.reporting.notebook import notebook_html

        return notebook_html(self)
