{% macro imagery_outputs() %}
    {{ return({
        'results': [
            'imagery_accuracy',
            'imagery_examples',
            'imagery_losses',
            'imagery_networks',
            'imagery_patches',
            'imagery_search',
            'imagery_stratum_accuracy',
        ],
        'maps': ['imagery_maps'],
        'metrics': ['imagery_metrics'],
        'layers': ['imagery_layers'],
    }) }}
{% endmacro %}
